/* SPDX-License-Identifier: GPL-2.0-only */
/* What no compiler can be relied on to make. */
#include "../../functions.inc"

	.macro mark_inside
	push %rbp; .cfi_adjust_cfa_offset 8
	mov %rsp, %rbp
	mov $'b', %edi
	call mark
	pop %rbp; .cfi_adjust_cfa_offset -8
	.endm

	begin gated_returns
	cmp $1, %edi
	jb 1f
	je 2f
	mark_inside; ret
1:	mark_inside; rep ret
2:	mark_inside; ret $0
	end gated_returns

/* The kernel refuses a probe on a locked instruction, as on a vector one, and any CPU can run it. */
	begin locked_first; lock incb (%rdi); ret; end locked_first

	.section .rodata
	.globl escape_code, escape_code_end
escape_code:
	mov (%rdi), %rbp
	mov 16(%rdi), %rsp
	jmp *8(%rdi)
escape_code_end:
