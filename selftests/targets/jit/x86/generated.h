/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that generator.c copies: one function calls its second argument, and one stores at its first. */

/* push %rbp; mov %rsp,%rbp; call *%rsi; leave; ret */
static const unsigned char call_code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd6, 0xc9, 0xc3 };
/* movb $1,(%rdi); ret */
static const unsigned char store_code[] = { 0xc6, 0x07, 0x01, 0xc3 };
