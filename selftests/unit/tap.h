/* SPDX-License-Identifier: GPL-2.0-only */
/* TAP for the unit tests: one line for each test function, and one for each failed check. */
#ifndef PERFGATE_SELFTESTS_TAP_H
#define PERFGATE_SELFTESTS_TAP_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int tap_tests, tap_failed_tests, tap_failed_checks;

#define CHECK(condition) tap_check(!!(condition), #condition, __LINE__)
#define CHECK_TEXT(got, wanted) tap_check_text(got, wanted, __LINE__)
#define RUN(test) tap_run(test, #test)

static inline bool tap_check(bool holds, const char *condition, int line)
{
	if (!holds) {
		printf("# line %d: not true: %s\n", line, condition);
		tap_failed_checks++;
	}
	return holds;
}

static inline void tap_check_text(const char *got, const char *wanted, int line)
{
	if (got && wanted ? !strcmp(got, wanted) : got == wanted)
		return;
	printf("# line %d: got '%s', wanted '%s'\n", line, got ?: "NULL", wanted ?: "NULL");
	tap_failed_checks++;
}

static inline void tap_run(void (*test)(void), const char *name)
{
	tap_failed_checks = 0;
	test();
	tap_failed_tests += tap_failed_checks > 0;
	printf("%s %d %s\n", tap_failed_checks ? "not ok" : "ok", ++tap_tests, name);
	fflush(stdout);
}

static inline int tap_done(void)
{
	printf("1..%d\n", tap_tests);
	return tap_failed_tests > 0;
}

/* The same numbers on every run. */
static inline uint32_t seeded_random(void)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return state >> 33;
}

#endif
