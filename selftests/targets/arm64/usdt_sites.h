/* SPDX-License-Identifier: GPL-2.0-only */
/* For values.c: one probe at many sites, each of which keeps its argument elsewhere. */
static void probes(void)
{
	USDT("begin", "-4@%0", "r"(0x1ffffffffL));
	USDT("end", "-4@-1");
	USDT("begin", "1@%w0", "r"(0x10302));
	USDT("end", "8@#2");
	USDT("begin", "-4@[%0, 8]", "r"(totals));
	USDT("end", "4@[%0, %1, lsl 2]", "r"(totals), "r"(2L));
	USDT("begin", "-4@[%0, %w1, sxtw #2]", "r"(totals + 2), "r"(0xffffffffL));
	USDT("end", "-4@[x0, #:lo12:totals+4]");
	USDT("begin", "-4@[%0]", "r"(totals));
	USDT("end", "2@%0", "r"(0x10007));
	USDT("query", "8@%0 -4@[%1, #-4] 8f@v0", "r"(at_page_end("SELECT 1")),
	     "r"((int[]){ 5 } + 1));
	USDT("done", "");
}
