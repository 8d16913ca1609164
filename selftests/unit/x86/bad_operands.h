/* SPDX-License-Identifier: GPL-2.0-only */
/* For values_test.c: operands of USDT probes that must be refused. */
#define BAD_OPERANDS                                                                    \
	"", "$", "%xmm0", "%fs:8", "8(%rip)", "a+b(%rip)", "a@GOTPCREL(%rip)", "(%rax", \
		"$1(%rax)", "%rax)"
