// SPDX-License-Identifier: GPL-2.0-only
/* Prints its VERSION. Where the first has an instruction, the second has the middle of one. */
#include <stdio.h>

long work(void);

#if VERSION == 1
#define BODY "push %rbx\n mov $1, %eax\n pop %rbx\n ret\n"
#else
#define BODY "movabs $2, %rax\n ret\n"
#endif

__asm__(".pushsection .text\n"
	".type work, @function\n"
	"work:\n"
	".cfi_startproc\n" BODY ".cfi_endproc\n"
	".size work, . - work\n"
	".popsection");

int main(void)
{
	printf("%ld\n", work());
	return 0;
}
