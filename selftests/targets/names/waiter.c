// SPDX-License-Identifier: GPL-2.0-only
/* For each line that it reads, it marks 'b' in served() and 'a' outside, and answers. */
#include <stdio.h>

#include "mark.h"

static __attribute__((noipa)) void served(void)
{
	__atomic_store_n(fresh_page('b'), 1, __ATOMIC_RELAXED);
}

int main(void)
{
	char line[64];

	while (puts("0 0") >= 0 && !fflush(stdout) && fgets(line, sizeof(line), stdin)) {
		served();
		mark('a');
	}
	return 0;
}
