// SPDX-License-Identifier: GPL-2.0-only
/* traps FUNC: spend the time in calls of a function of traps.S, where a sample can look like a trap's. */
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "traps.h"

#define TOUCHED (1L << 28)

static void touch_pages(void (*touch)(char *page))
{
	char *pages = mmap(NULL, TOUCHED, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	for (long at = 0; at < TOUCHED; at += getpagesize())
		touch(pages + at);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	if (!strcmp(name, "touch_at_once"))
		touch_pages(touch_at_once);
	if (!strcmp(name, "touch_after_step"))
		touch_pages(touch_after_step);
	if (!strcmp(name, "touch_after_emulation"))
		touch_pages(touch_after_emulation);
	for (int i = 0; i < 20000 && !strcmp(name, "first"); i++) {
		first();
		second();
	}
	return 0;
}
