/* SPDX-License-Identifier: GPL-2.0-only */
#include "../functions.inc"

	begin plain; xor %eax, %eax; ret; end plain
	begin endless; 1: pause; jmp 1b; end endless
	begin garbled; nop; .byte 0x06; ret; end garbled
	begin trapped; int3; ret; end trapped
	begin stray; push %rbx; .cfi_adjust_cfa_offset 8; jmp garbled; end stray
	begin fragment; .cfi_def_cfa_offset 16; pop %rbx; ret; end fragment
	begin chosen, gnu_indirect_function; mov (%rdi), %rax; ret; end chosen

/* One probe at the entry and one at each ret: more than a recording may have. */
	begin riddled
	.rept 16384
	dec %edi; jnz 1f; ret; 1:
	.endr
	ret
	end riddled
