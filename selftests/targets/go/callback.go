// SPDX-License-Identifier: GPL-2.0-only

// cgo allows no C definitions in a file that exports a function.
package main

import "C"

//export backInGo
func backInGo(label C.char) {
	if label == 0 {
		multiply(100000)
		return
	}
	mark(byte(label))
	// Move the goroutine's stack, and let another goroutine write over the old one.
	dig(4)
	inGoroutines(4, func() { dig(4) })
	mark(byte(label))
	markInC(byte(label))
}
