// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into sqlite3, prints how many outermost calls of sqlite3_prepare_v2() it made: a count
 * of windows that owes nothing to probes or BPF.
 */
#include <dlfcn.h>
#include <stdio.h>

int sqlite3_prepare_v2(void *db, const char *sql, int len, void **statement, const char **tail);

static int calls, depth;

int sqlite3_prepare_v2(void *db, const char *sql, int len, void **statement, const char **tail)
{
	typeof(sqlite3_prepare_v2) *real = dlsym(RTLD_NEXT, __func__);
	int ret;

	calls += !depth++;
	ret = real(db, sql, len, statement, tail);
	depth--;
	return ret;
}

static void __attribute__((destructor)) print_calls(void)
{
	fprintf(stderr, "%d\n", calls);
}
