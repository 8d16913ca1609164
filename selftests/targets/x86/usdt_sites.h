/* SPDX-License-Identifier: GPL-2.0-only */
/* For values.c: one probe at many sites, each of which keeps its argument elsewhere. */
static void probes(void)
{
	USDT("begin", "-4@%%eax", "a"(0x1ffffffffL));
	USDT("end", "-4@$-1");
	USDT("begin", "1@%%bh", "b"(0x10203));
	USDT("end", "8@%%rsi", "S"(2L));
	USDT("begin", "-4@8(%%rdx)", "d"(totals));
	USDT("end", "4@$9");
	USDT("begin", "-4@(%%rdx,%%rcx,4)", "d"(totals), "c"(1L));
	USDT("end", "-4@4+totals(%%rip)");
	USDT("begin", "-4@totals(%%rip)");
	USDT("end", "2@%%di", "D"(0x10007));
	USDT("query", "8@%%rbx -4@%%ecx 8f@%%xmm0", "b"(at_page_end("SELECT 1")), "c"(5));
	USDT("done", "");
}
