/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions that begin in awkward ways. Each takes a page to touch, and a function to call. */
#include "../../functions.inc"

	.macro grow bytes
	sub $\bytes, %rsp
	.cfi_adjust_cfa_offset \bytes
	.endm

	.macro shrink bytes
	add $\bytes, %rsp
	.cfi_adjust_cfa_offset -\bytes
	.endm

/* Its first cheap instruction comes after a page fault, a frame and a change of an argument. */
	begin gated_late
	movb $1, (%rdi)
	grow 24
	xor %edi, %edi
	test %rsi, %rsi
	jz 1f
	call *%rsi
1:	shrink 24
	ret
	end gated_late

	begin gated_stepped
	grow 8
	call *%rsi
	shrink 8
	ret
	end gated_stepped

	begin gated_loop
1:	dec %rdi
	jnz 1b
	ret
	end gated_loop

	begin gated_jump
	jmp *%rsi
	end gated_jump

	begin gated_tail
	jmp gated_stepped
	end gated_tail
