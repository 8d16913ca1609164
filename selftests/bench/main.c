// SPDX-License-Identifier: GPL-2.0-only
/* bench ROW: run one benchmark, in a directory that selftests/bench/run has prepared. */
#include <err.h>
#include <string.h>

#include "rows.h"

static const struct row {
	const char *name;
	void (*run)(void);
} rows[] = {
	{ "switch", bench_switch },	{ "window", bench_window },
	{ "purity", bench_purity },	{ "syscall", bench_syscall },
	{ "real", bench_real },		{ "startup", bench_startup },
	{ "scale", bench_scale },	{ "soak", bench_soak },
	{ "keep-up", bench_keep_up },	{ "redis", bench_redis },
	{ "under", bench_under },	{ "walk", bench_walk },
	{ "estimate", bench_estimate }, { "one-probe", bench_one_probe },
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(rows[i].name, argv[1])) {
			rows[i].run();
			return 0;
		}
	}
	errx(2, "run selftests/bench/run");
}
