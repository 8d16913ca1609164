/* SPDX-License-Identifier: GPL-2.0-only */
/* What works with this kernel and these privileges, and how to get the rest. */
#ifndef PERFGATE_DOCTOR_DOCTOR_H
#define PERFGATE_DOCTOR_DOCTOR_H

#include <stdbool.h>
#include <stddef.h>

struct finding {
	/* The first two are keys of the JSON, and never change. */
	const char *group, *key, *label;
	/* It is not tried if what it rests on has failed. */
	bool tried, available;
	/* Both are NULL if it is available. */
	char *reason, *remedy;
};

struct diagnosis {
	/* Group by group. */
	struct finding *items;
	size_t count;
	/* The one that record would choose, or NULL. */
	const char *engine;
	bool can_record;
};

void doctor_examine(struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
