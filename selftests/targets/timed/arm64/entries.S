/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions that begin in awkward ways. Each takes a page to touch, and a function to call. */
#include "../../functions.inc"

	.macro grow bytes
	str x30, [sp, -\bytes]!
	.cfi_adjust_cfa_offset \bytes
	.cfi_offset x30, -\bytes
	.endm

	.macro shrink bytes
	ldr x30, [sp], \bytes
	.cfi_adjust_cfa_offset -\bytes
	.cfi_restore x30
	.endm

/* Its first cheap instruction comes after a page fault, a frame and a change of an argument. */
	begin gated_late
	strb wzr, [x0]
	grow 32
	mov x0, 0
	cbz x1, 1f
	blr x1
1:	shrink 32
	ret
	end gated_late

/* The call would be cheap to probe, but a jump leads to it. */
	begin gated_stepped
	grow 16
1:	blr x1
	cbnz xzr, 1b
	shrink 16
	ret
	end gated_stepped

	begin gated_loop
1:	subs x0, x0, 1
	b.ne 1b
	ret
	end gated_loop

	begin gated_jump
	br x1
	end gated_jump

	begin gated_tail
	b gated_stepped
	end gated_tail
