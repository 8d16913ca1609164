/* SPDX-License-Identifier: GPL-2.0-only */
/* A gate's answers to on, off, status and reset. */
#ifndef PERFGATE_GATING_REQUESTS_H
#define PERFGATE_GATING_REQUESTS_H

#include <jansson.h>

#include "engine/engine.h"

struct request_context {
	const char *name;
	const char *output;
	bool scope_all;
	const struct binding *binding;
	/* The counts at the last reset. Only the BPF programs write the counters themselves. */
	struct window_counts windows_at_reset;
	uint64_t dropped_at_reset;
};

/* A request_handler. Each request is answered with the status that it leaves. */
json_t *requests_answer(const char *request, void *context);

#endif
