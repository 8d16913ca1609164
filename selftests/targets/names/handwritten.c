// SPDX-License-Identifier: GPL-2.0-only
/* Assembly with no sizes and no unwind information, and a table among its code. */
#include "mark.h"

void untyped(char *page), sizeless(char *page);

asm(".pushsection .text\n"
    ".globl untyped, sizeless, table, undecodable\n"
    "untyped:	push %rbx\n"
    "	test %rdi, %rdi\n"
    "	jnz inner_label\n"
    "	pop %rbx\n"
    "	ret\n"
    "inner_label:	movb $1, (%rdi)\n"
    "	pop %rbx\n"
    "	ret\n"
    ".type sizeless, @function\n"
    "sizeless:	push %rbx\n"
    "	movb $1, (%rdi)\n"
    "	pop %rbx\n"
    "	ret\n"
    /* Both bytes decode as returns. */
    ".Lnameless:	.byte 0xc3\n"
    "table:	.byte 0xc3\n"
    ".type undecodable, @function\n"
    "undecodable:	.byte 0x06\n"
    ".popsection");

int main(void)
{
	const volatile unsigned char *bytes;

	asm("lea .Lnameless(%%rip), %0" : "=r"(bytes));
	untyped(fresh_page('b'));
	mark('a');
	sizeless(fresh_page('c'));
	mark('a');
	return bytes[0] != 0xc3 || bytes[1] != 0xc3;
}
