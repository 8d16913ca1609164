// SPDX-License-Identifier: GPL-2.0-only
/* ways KIND...: play each kind, between two marks outside. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "ways.h"

extern const struct kind kinds_start[] asm("__start_kinds"), kinds_stop[] asm("__stop_kinds");

static const struct kind *find_kind(const char *name)
{
	for (const struct kind *kind = kinds_start; kind < kinds_stop; kind++)
		if (!strcmp(kind->name, name))
			return kind;
	errx(1, "no kind '%s'", name);
}

int main(int argc, char **argv)
{
	setbuf(stdout, NULL);
	for (int i = 1; i < argc; i++) {
		mark('a');
		find_kind(argv[i])->play();
		mark('a');
		printf("played %s\n", argv[i]);
	}
	return 0;
}
