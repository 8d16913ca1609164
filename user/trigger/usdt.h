/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking for USDT probes by name, which usdt: and --app both do. */
#ifndef PERFGATE_TRIGGER_USDT_H
#define PERFGATE_TRIGGER_USDT_H

#include "trigger/kind.h"
#include "util/text.h"

struct usdt_search {
	/* Empty for the target's program and libraries. */
	const char *file;
	/* A glob for PROVIDER:NAME. */
	const char *pattern;
	/* Bits of enum probe_action for each probe that matches. */
	unsigned int actions;
	/* The results. */
	size_t found;
	struct suggestion suggestion;
};

/* Finding none is no failure. On failure the user has been told why. */
int usdt_add_probes(struct usdt_search *search, const struct span *span,
		    const struct trigger_context *context);
/* Where it looked, for messages. */
const char *usdt_search_place(const struct usdt_search *search);

#endif
