// SPDX-License-Identifier: GPL-2.0-only
/*
 * The workload of "make demo": a server whose short requests are buried under its housekeeping.
 * Both call checksum(), so filtering a flat profile by symbol cannot tell them apart.
 */
#include <stdio.h>

#define REQUESTS 200

static unsigned int state = 1;

#define DEFINE_WORK(name, factor)                                    \
	static void name(int rounds)                                 \
	{                                                            \
		while (rounds--)                                     \
			state = (state ^ state >> 7) * (factor) + 1; \
	}

DEFINE_WORK(parse_headers, 31);
DEFINE_WORK(render_reply, 37);
DEFINE_WORK(checksum, 41);
DEFINE_WORK(compact_log, 43);
DEFINE_WORK(expire_cache, 47);

static void handle_request(void)
{
	parse_headers(120000);
	render_reply(60000);
	checksum(20000);
}

static void housekeeping(void)
{
	compact_log(2000000);
	checksum(1200000);
	expire_cache(600000);
}

int main(void)
{
	for (int i = 0; i < REQUESTS; i++) {
		handle_request();
		housekeeping();
	}
	printf("served %d requests, checksum %08x\n", REQUESTS, state);
	return 0;
}
