/* SPDX-License-Identifier: GPL-2.0-only */
/* The triggers of one gate, of all kinds. Functions that fail have told the user why. */
#ifndef PERFGATE_TRIGGER_TRIGGERS_H
#define PERFGATE_TRIGGER_TRIGGERS_H

#include "trigger/kind.h"

/* A kind that some span has. */
struct trigger {
	const struct trigger_kind *kind;
	void *state;
	/* It was given to --in or as an option, and not only as points. */
	bool opens_by_itself;
};

/* A zeroed one has none. */
struct triggers {
	struct trigger *items;
	size_t count;
	size_t nr_pairs;
};

/* Find all that the context's spans name and ask for the probes, with no effect on the system. */
int triggers_plan(struct triggers *triggers, const struct trigger_context *context);
void triggers_describe(const struct triggers *triggers, FILE *out);
/* Before @gate is loaded. */
void triggers_configure(struct triggers *triggers, struct gate *gate);
/* They stay attached for the gate's life. */
int triggers_attach(struct triggers *triggers, struct gate *gate);
void triggers_warn_unopened(const struct triggers *triggers);
void triggers_free(struct triggers *triggers);

#endif
