// SPDX-License-Identifier: GPL-2.0-only

// Grows a goroutine's stack, which moves it, and calls uname(2) five times.
package main

import (
	"os"
	"syscall"
)

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

func main() {
	var name syscall.Utsname

	os.WriteFile("started", nil, 0o644)
	depths := make(chan int)
	for i := 0; i < 5; i++ {
		go func() { depths <- descend(10000) }()
		if <-depths != 10000 || syscall.Uname(&name) != nil {
			os.Exit(1)
		}
	}
	os.Stdout.WriteString("done\n")
}
