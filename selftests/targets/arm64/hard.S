/* SPDX-License-Identifier: GPL-2.0-only */
#include "../functions.inc"

	begin plain; mov w0, 0; ret; end plain
	begin endless; 1: nop; b 1b; end endless
	begin garbled; nop; .inst 0x02000000; ret; end garbled
	begin trapped; brk 1; ret; end trapped
	begin stray; str x19, [sp, -16]!; .cfi_adjust_cfa_offset 16; b garbled; end stray
	begin fragment; .cfi_def_cfa_offset 16; ldr x19, [sp], 16; ret; end fragment
	begin chosen, gnu_indirect_function; ldr x0, [x0]; ret; end chosen

/* One probe at the entry and one at each ret: more than a recording may have. */
	begin riddled
	.rept 16384
	subs w0, w0, 1; b.ne 1f; ret; 1:
	.endr
	ret
	end riddled
