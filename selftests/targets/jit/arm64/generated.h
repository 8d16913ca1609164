/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that generator.c copies: one function calls its second argument, and one stores at its first. */

/* stp x29, x30, [sp, #-48]!; mov x29, sp; blr x1; ldp x29, x30, [sp], #48; ret */
static const unsigned int call_code[] = { 0xa9bd7bfd, 0x910003fd, 0xd63f0020, 0xa8c37bfd,
					  0xd65f03c0 };
/* strb wzr, [x0]; ret */
static const unsigned int store_code[] = { 0x3900001f, 0xd65f03c0 };
