// SPDX-License-Identifier: GPL-2.0-only
/* Labels a window with each argument. It takes a page fault, and is slow if the word says so. */
#include <string.h>
#include <unistd.h>

#include "../../user/include/perfgate.h"

static char pages[64][4096];

int main(int argc, char **argv)
{
	for (int i = 1; i < argc && i < 64; i++) {
		perfgate_begin_text(argv[i]);
		pages[i][4095] = 1;
		if (strstr(argv[i], "slow"))
			usleep(600000);
		perfgate_end();
	}
	return 0;
}
