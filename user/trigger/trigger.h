/* SPDX-License-Identifier: GPL-2.0-only */
/* Triggers open and close a gate's windows. Functions that fail have told the user why. */
#ifndef PERFGATE_TRIGGER_TRIGGER_H
#define PERFGATE_TRIGGER_TRIGGER_H

#include "gate/gate.h"
#include "symbols/image_set.h"
#include "trigger/uprobes.h"

#define MAX_SPANS 64

/* What the spans of one recording come to. A zeroed one has none. */
struct triggers {
	/* A bit for each kind in use. */
	unsigned int kinds;
	bool syscalls[MAX_SYSCALLS];
	struct image_set images;
	bool images_loaded;
	struct uprobes uprobes;
};

struct trigger_kind {
	/* How its spans start. */
	const char *prefix;
	/* Why a span of this kind might never open. */
	const char *why_unopened;
	int (*resolve)(struct triggers *triggers, const char *name, const struct target *target);
	void (*describe)(const struct triggers *triggers, FILE *out);
	/* Before the gate is loaded. */
	void (*configure)(const struct triggers *triggers, struct gate *gate);
	int (*attach)(struct triggers *triggers, struct gate *gate, const struct target *target);
};

extern const struct trigger_kind syscall_trigger, function_trigger;

int triggers_add(struct triggers *triggers, const char *span, const struct target *target);
void triggers_describe(const struct triggers *triggers, FILE *out);
void triggers_configure(const struct triggers *triggers, struct gate *gate);
/* They stay attached for the gate's life. */
int triggers_attach(struct triggers *triggers, struct gate *gate, const struct target *target);
void triggers_warn_unopened(const struct triggers *triggers);
/* After the gate has been freed, and perf has ended. */
void triggers_free(struct triggers *triggers);

#endif
