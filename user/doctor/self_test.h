/* SPDX-License-Identifier: GPL-2.0-only */
/* perfgate doctor --self-test: a real recording of known work, and what the gate got wrong. */
#ifndef PERFGATE_DOCTOR_SELF_TEST_H
#define PERFGATE_DOCTOR_SELF_TEST_H

#include "engine/engine.h"

struct self_test {
	/* "in" or "under": the option of record to test. */
	const char *option;
	/* NULL for those that record would choose. */
	const char *wanted_event;
	const struct engine *wanted_engine;

	/* self_test_run() fills in the rest. */
	char *event, *engine;
	/* The samples of the work inside the function, and of that outside it. */
	uint64_t kept, missed, dropped, leaked;
	/* What is wrong, or NULL if it passed. */
	const char *fault;
};

/* Returns -1, after telling the user why, if there was no recording to judge. */
int self_test_run(struct self_test *test);
void self_test_free(struct self_test *test);

#endif
