/* SPDX-License-Identifier: GPL-2.0-only */
#include "../functions.inc"

/* The second starts one byte earlier in its page, so its traps seem to be at the first's. */
	.balign 4096; .skip 65
	begin first; mov %eax, %eax; ret; end first
	.balign 4096; .skip 64
	begin second; mov %eax, %eax; ret; end second

	begin touch_at_once; movb $1, (%rdi); ret; end touch_at_once
	begin touch_after_step; endbr64; movb $1, (%rdi); ret; end touch_after_step
	begin touch_after_emulation; nop; movb $1, (%rdi); ret; end touch_after_emulation
