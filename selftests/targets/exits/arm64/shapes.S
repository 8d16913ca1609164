/* SPDX-License-Identifier: GPL-2.0-only */
/* What no compiler can be relied on to make. */
#include "../../functions.inc"
	.arch armv8.3-a

	.macro mark_in_frame
	stp x29, x30, [sp, -16]!; .cfi_adjust_cfa_offset 16; .cfi_offset 29, -16; .cfi_offset 30, -8
	mov x29, sp
	mov w0, 'b'
	bl mark
	ldp x29, x30, [sp], 16; .cfi_adjust_cfa_offset -16; .cfi_restore 29; .cfi_restore 30
	.endm

	.macro signed_mark key
	.cfi_remember_state
	paci\key\()sp; .cfi_negate_ra_state
	mark_in_frame
	reta\key
	.cfi_restore_state
	.endm

	begin gated_returns
	cmp w0, 1
	b.lo 1f
	b.eq 2f
	mark_in_frame; ret
1:	signed_mark a
2:	signed_mark b
	end gated_returns

/* No probe goes on a system instruction. This one clears some bytes. */
	begin locked_first; dc zva, x0; ret; end locked_first

/* A probe on the addition would make the store fail for ever. */
	begin counts_exclusively
1:	ldxr w1, [x0]
	add w1, w1, 1
	stxr w2, w1, [x0]
	cbnz w2, 1b
	ret
	end counts_exclusively

	begin marks_once; mark_in_frame; ret; end marks_once

/* As a linker makes it, for a function that is too far away. */
	begin veneer
	adrp x16, marks_once
	add x16, x16, :lo12:marks_once
	br x16
	end veneer

/* Each of the first five numbers leaves by another kind of jump. */
	begin gated_branches
	cmp w0, 2
	cbz w0, marks_once
	b.eq marks_once
	tbnz w0, 2, marks_once
	tbz w0, 1, veneer
	mov x16, x1
	br x16
	end gated_branches

	.section .rodata
	.balign 4
	.globl escape_code, escape_code_end
escape_code:
	ldp x29, x1, [x0]
	ldr x2, [x0, 16]
	mov sp, x2
	br x1
escape_code_end:
