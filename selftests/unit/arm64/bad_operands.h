/* SPDX-License-Identifier: GPL-2.0-only */
/* For values_test.c: operands of USDT probes that must be refused. */
#define BAD_OPERANDS                                                                     \
	"", "#", "v0", "x31", "x1y", "[x0", "x0]", "[8]", "[xzr]", "[x0, ]", "[x0, 8]!", \
		"[x0], 8", "[x0, x1, lsl 4]", "[x0, x1, ror 1]", "[x0, :got_lo12:a]",    \
		"[x0, :lo12:]"
