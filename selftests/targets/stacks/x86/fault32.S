/* SPDX-License-Identifier: GPL-2.0-only */
/* A 32-bit program that takes a page fault inside uname(2), and exits. */
	.lcomm name, 4096

	.globl _start
_start:
	mov $122, %eax
	mov $name, %ebx
	int $0x80
	mov $1, %eax
	xor %ebx, %ebx
	int $0x80

	.section .note.GNU-stack, "", @progbits
