/* SPDX-License-Identifier: GPL-2.0-only */
/* A 32-bit program that takes a page fault inside uname(2), and exits. */
	.lcomm name, 4096

	.globl _start
_start:
	mov r7, #122
	ldr r0, =name
	svc #0
	mov r7, #1
	mov r0, #0
	svc #0

	.section .note.GNU-stack, "", %progbits
