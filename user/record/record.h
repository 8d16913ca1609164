/* SPDX-License-Identifier: GPL-2.0-only */
/* perfgate record */
#ifndef PERFGATE_RECORD_RECORD_H
#define PERFGATE_RECORD_RECORD_H

#include "perf/perf_args.h"
#include "gating/options.h"
#include "record/sampling.h"
#include "record/user.h"

struct record_config {
	struct gating_options gate;
	/* NULL if there is none. */
	char *const *command;
	struct perf_args perf;
	enum sampling sampling;
	struct user user;
};

/* Returns the wait status that perfgate should end with. */
int record_run(struct record_config *config);

#endif
