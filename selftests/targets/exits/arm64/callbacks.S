/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions with no landing pad, which can return before the processor has run any of their code. */
#include "../../functions.inc"

	begin only_returns; ret; end only_returns
	begin jumps_to_return; b 1f; 1: ret; end jumps_to_return
	begin tests_first; cbz w0, 1f; add w0, w0, 1; 1: ret; end tests_first

	.macro switch name, first_case
	begin \name
	cmp w0, 1
	b.hi 2f
	adrp x1, 3f
	add x1, x1, :lo12:3f
	ldrb w1, [x1, w0, uxtw]
	adr x2, 1f
	add x1, x2, w1, sxtb 2
	br x1
1:	mov w0, 0
2:	ret
	end \name
	.pushsection .rodata
3:	.byte (\first_case - 1b) / 4, 0
	.popsection
	.endm

	switch switches_to_return, 2b
	switch switches_to_work, 1b
	begin works_first; cmp w0, 0; b.eq 1f; add w0, w0, 1; 1: ret; end works_first
	begin called_directly; cbz w0, 1f; add w0, w0, 1; 1: ret; end called_directly
