/* SPDX-License-Identifier: GPL-2.0-only */
/* A 32-bit program that only exits. Fetching its first instruction is a page fault. */
	.globl _start
_start:
	mov $1, %eax
	xor %ebx, %ebx
	int $0x80

	.section .note.GNU-stack, "", @progbits
