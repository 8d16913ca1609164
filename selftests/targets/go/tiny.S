/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tables of a Go 1.20 program with three functions, small enough to fuzz. main.outer has a
 * frame, and a copy of main.middle that holds a copy of main.inner. It is read, and never run.
 */
	.text
	.globl _start
_start:
text:
#include "tiny_code.S"
etext:

	.section .gopclntab, "a"
header:	.long 0xfffffff1
	.byte 0, 0, UNIT, 8
	.quad 3
names:	.asciz "go:buildid"
n_outer:	.asciz "main.outer"
n_middle:	.asciz "main.middle"
n_inner:	.asciz "main.inner"
n_systemstack:	.asciz "runtime.systemstack"
n_goexit:	.asciz "runtime.goexit"

/* Pairs of twice the value's change, less one if that is negative, and a length. */
values:	.byte 0
outer_depths:	.byte 2, 1, 2 * OUTER_DEPTH, 7, 2 * OUTER_DEPTH - 1, 1, 0
outer_calls:	.byte 0, 4, 2, 1, 2, 1, 3, 3, 0
systemstack_depths:	.byte 2, (goexit - systemstack) / UNIT, 0
goexit_depths:	.byte 2, 1, 0

.macro record code, name, depths, flags, nr_pcdata = 0, nr_funcdata = 0
	.long \code - text, \name - names, 0, 0, \depths - values, 0, 0, \nr_pcdata, 0, 0
	.byte 0, \flags, 0, \nr_funcdata
.endm

functions:
	.long outer - text, 1f - functions, systemstack - text, 2f - functions
	.long goexit - text, 3f - functions, etext - text, 0
1:	record outer, n_outer, outer_depths, 0, 3, 4
	.long 0, 0, outer_calls - values, -1, -1, -1, 0
2:	record systemstack, n_systemstack, systemstack_depths, 6
3:	record goexit, n_goexit, goexit_depths, 5
tree:	.long 0, n_middle - names, 1 * UNIT, 0
	.long 0, n_inner - names, 4 * UNIT, 0

	.section .go.module, "aw"
	.balign 8
	.quad header, names, values - names, 0
	.fill 6, 8, 0
	.quad values, functions - values, 0, functions, tree - functions, 0
	.fill 6, 8, 0
	.quad text
	.fill 17, 8, 0
	.quad tree

	.section .note.GNU-stack, "", @progbits
