/* SPDX-License-Identifier: GPL-2.0-only */
/* For assembly files: a function with a size and unwind information, from begin to end. */
	.macro begin name, type=function
	.globl \name
	.type \name, %\type
\name:
	.cfi_startproc
	.endm

	.macro end name
	.cfi_endproc
	.size \name, . - \name
	.endm

	.section .note.GNU-stack, "", %progbits
	.text
