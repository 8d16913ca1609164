// SPDX-License-Identifier: GPL-2.0-only

// shop serve does the same mixed work under main.checkout and main.browse, and prints when.
package main

import (
	"runtime"
	"sort"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

const (
	requests       = 300
	clockMonotonic = 1
)

var chores = []func(){
	func() { multiply(400000) },
	func() { descend(400, func() { multiply(50000) }) },
	allocate,
	func() {
		for i := 0; i < 10000; i++ {
			time.Now()
		}
	},
	func() {
		for i := 0; i < 2000; i++ {
			syscall.Getppid()
		}
	},
	func() {
		for i := 0; i < 100; i++ {
			syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGURG)
		}
	},
}

//go:noinline
func multiply(rounds int) (product int) {
	for i := 0; i < rounds; i++ {
		product = product*product + i
	}
	return product
}

func allocate() {
	names := []string{}
	sizes := map[string][]byte{}
	for i := 0; i < 3000; i++ {
		names = append(names, strconv.Itoa(i*7919%3001))
		sizes[names[i]] = make([]byte, i%300)
	}
	sort.Strings(names)
}

func now() int64 {
	var clock syscall.Timespec
	must(syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clockMonotonic, uintptr(unsafe.Pointer(&clock)), 0))
	return clock.Nano()
}

// The thread was certainly in checkout from entered to leaving, and perhaps from calling to returned.
type visit struct {
	thread                              int
	calling, entered, leaving, returned int64
}

func request() (v visit) {
	work := func(label byte) {
		entered := now()
		for _, chore := range chores {
			chore()
		}
		if label == 'a' {
			v.entered, v.leaving = entered, now()
		}
	}
	// A sample is matched with a visit by its thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	v.thread, v.calling = syscall.Gettid(), now()
	checkout(work)
	v.returned = now()
	browse(work)
	return v
}

func serve() {
	var visits []visit

	for i := 0; i < requests; i++ {
		inGoroutines(1, func() { visits = append(visits, request()) })
	}
	for _, v := range visits {
		println("visit", v.thread, v.calling, v.entered, v.leaving, v.returned)
	}
}
