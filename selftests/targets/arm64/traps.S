/* SPDX-License-Identifier: GPL-2.0-only */
#include "../functions.inc"

/* The second starts one instruction earlier in its page, so its traps end where the first's begin. */
	.balign 4096; .skip 68
	begin first; mov x9, x9; nop; ret; end first
	.balign 4096; .skip 64
	begin second; mov x9, x9; nop; ret; end second

	begin touch_at_once; strb wzr, [x0]; ret; end touch_at_once
	begin touch_after_step; bti c; strb wzr, [x0]; ret; end touch_after_step
	begin touch_after_emulation; adr x9, .; strb wzr, [x0]; ret; end touch_after_emulation
