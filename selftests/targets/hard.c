// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions that are hard or impossible to gate, in assembly so that no compiler can change
 * their shape. Running the program leaves a file, by which a test sees that it started.
 */
#include <stdio.h>

#define FUNCTION(name, type, code)                                                            \
	asm(".pushsection .text\n.type " name ", @" type "\n" name ":\n.cfi_startproc\n" code \
	    "\n.cfi_endproc\n.size " name ", . - " name "\n.popsection")

FUNCTION("plain", "function", "xor %eax, %eax; ret");
FUNCTION("endless", "function", "1: pause; jmp 1b");
FUNCTION("garbled", "function", "nop; .byte 0x06; ret");
FUNCTION("trapped", "function", "int3; ret");
FUNCTION("stray", "function", "push %rbx; .cfi_adjust_cfa_offset 8; jmp garbled");
FUNCTION("fragment", "function", ".cfi_def_cfa_offset 16; pop %rbx; ret");
FUNCTION("chosen", "gnu_indirect_function", "mov (%rdi), %rax; ret");

/* One probe at the entry and one at each ret: more than a recording may have. */
FUNCTION("riddled", "function", ".rept 16384\ndec %edi; jnz 1f; ret; 1:\n.endr\nret");

int main(void)
{
	FILE *file = fopen("started", "w");

	return !file || fclose(file);
}
