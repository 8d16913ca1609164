// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions whose exits are not their own ret instructions, in assembly so that no compiler can
 * change their shape. Running the program leaves a file, by which a test sees that it started.
 */
#include <stdio.h>

#define FUNCTION(name, type, code)                                                            \
	asm(".pushsection .text\n.type " name ", @" type "\n" name ":\n.cfi_startproc\n" code \
	    "\n.cfi_endproc\n.size " name ", . - " name "\n.popsection")

FUNCTION("plain", "function", "xor %eax, %eax; ret");
FUNCTION("jumper", "function", "test %edi, %edi; jz 1f; jmp plain; 1: ret");
FUNCTION("dispatcher", "function", "test %edi, %edi; jz 1f; jmp *%rsi; 1: ret");
FUNCTION("split", "function", "push %rbx; test %edi, %edi; jnz split.cold; pop %rbx; ret");
FUNCTION("endless", "function", "1: pause; jmp 1b");
FUNCTION("chosen", "gnu_indirect_function", "lea plain(%rip), %rax; ret");
FUNCTION("split.cold", "function", "pop %rbx; ret");

/* One probe at the entry and one at each ret: more than a recording may have. */
FUNCTION("riddled", "function", ".rept 4096\ndec %edi; jnz 1f; ret; 1:\n.endr\nret");

#ifdef LIKE_GO
/* The sections by which Go's linker marks a program. */
#define SECTION(name, data) asm(".pushsection " name "\n.balign 4\n" data "\n.popsection")

SECTION(".note.go.buildid, \"a\", @note", ".long 4, 4, 4; .ascii \"Go\\0\\0test\"");
SECTION(".go.buildinfo, \"aw\"", ".ascii \"\\377 Go buildinf:\"");
SECTION(".gopclntab, \"a\"", ".long 0xfffffff1");
#endif

int main(void)
{
	FILE *file = fopen("started", "w");

	return !file || fclose(file);
}
