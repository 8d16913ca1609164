/* SPDX-License-Identifier: GPL-2.0-only */
/* What a kind of trigger provides. To add one, write its file and list it in trigger/kinds.h. */
#ifndef PERFGATE_TRIGGER_KIND_H
#define PERFGATE_TRIGGER_KIND_H

#include "probe/probes.h"
#include "symbols/image_set.h"
#include "trigger/spans.h"

enum trigger_naming {
	/* --in PREFIX:NAME, and likewise --from and --to. */
	NAMED_BY_PREFIX,
	/* The same with no prefix. One kind has this, and takes the names that no prefix claims. */
	NAMED_BARE,
	/* An option of its own. */
	NAMED_BY_OPTION,
};

struct trigger_syntax {
	enum trigger_naming naming;
	/* The prefix with its colon, or the option without its dashes. */
	const char *word;
	/* The whole name or the option's value, as the help shows it. */
	const char *form;
	/* The help of an option, and whether its value may be left out. */
	const char *purpose;
	bool value_optional;
	/* It names calls, which have a start and a return, and not only points. */
	bool names_calls;
};

/* What a kind may use in finding what a span names. */
struct trigger_context {
	const struct spans *spans;
	const struct gate_config *config;
	const struct target *target;
	struct image_set *images;
	struct probes *probes;
};

/* How perfgate doctor tries a kind, on its own process. */
struct trigger_trial {
	/* The key is in doctor's JSON, and never changes. */
	const char *key, *label;
	/* What to say if it cannot be tried. */
	const char *needs;
	/* Add spans under which trial_workload() opens and closes a window. */
	int (*add_spans)(struct spans *spans);
};

#define MAX_TRIALS 2
#define NEEDS_UPROBES "root, and a kernel with CONFIG_UPROBE_EVENTS"
#define NEEDS_ONLY_THE_GATE "only the gate"

/* Only resolve() is required. Operations that fail return -1, and have told the user why. */
struct trigger_kind {
	struct trigger_syntax syntax;
	/* Why --in, or its own option, may have opened no window; and a way out. */
	const char *why_unopened;
	struct trigger_trial trials[MAX_TRIALS];
	size_t nr_trials;
	/* Each gate gets this many zeroed bytes for the kind, which the operations get as @state. */
	size_t state_size;

	/* Check or rewrite a span as it is parsed, before it joins @earlier. */
	int (*parse)(struct span *span, const struct spans *earlier);
	/* Find what @span names and ask for its probes, with no effect on the system. */
	int (*resolve)(void *state, const struct span *span, const struct trigger_context *context);
	/* The rest are for what the probe service does not do. */
	void (*describe)(const void *state, FILE *out);
	/* Before the gate is loaded. */
	void (*configure)(void *state, struct gate *gate);
	int (*attach)(void *state, struct gate *gate);
	void (*free)(void *state);
};

/* Each kind by its name, and then the table of them all. */
extern const struct trigger_kind
#define TRIGGER_KIND(name) (name##_trigger),
#include "trigger/kinds.h"
#undef TRIGGER_KIND
	*const trigger_kinds[];
extern const size_t nr_trigger_kinds;

#endif
