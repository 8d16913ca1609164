/* SPDX-License-Identifier: GPL-2.0-only */
/* Triggers open and close a gate's windows. Functions that fail have told the user why. */
#ifndef PERFGATE_TRIGGER_TRIGGER_H
#define PERFGATE_TRIGGER_TRIGGER_H

#include "gate/gate.h"
#include "symbols/image_set.h"
#include "trigger/kernel.h"
#include "trigger/uprobes.h"
#include "util/text.h"

#define MAX_SPANS 64

/* What the spans of one recording come to. A zeroed one has none. */
struct triggers {
	/* A bit for each kind in use. */
	unsigned int kinds;
	bool syscalls[MAX_SYSCALLS];
	struct image_set images;
	/* How many of the images have been searched for landings. */
	size_t images_searched;
	size_t nr_functions;
	bool jumps_out;
	struct uprobes uprobes;
	struct kernel_functions kernel;
	/* NULL until a probe is defined. */
	struct tracefs *tracefs;
};

struct trigger_kind {
	/* How its spans start. */
	const char *prefix;
	/* Why a span of this kind might never open. */
	const char *why_unopened;
	int (*resolve)(struct triggers *triggers, const char *name, const struct target *target);
	void (*describe)(const struct triggers *triggers, FILE *out);
	/* Before the gate is loaded. */
	int (*configure)(struct triggers *triggers, struct gate *gate);
	int (*attach)(struct triggers *triggers, struct gate *gate, const struct target *target);
	/* Hits that the kernel skipped, beyond the gate's own programs. May be NULL. */
	uint64_t (*missed)(const struct triggers *triggers);
};

extern const struct trigger_kind syscall_trigger, kernel_trigger, function_trigger;

int triggers_add(struct triggers *triggers, const char *span, const struct target *target);
void triggers_describe(const struct triggers *triggers, FILE *out);
int triggers_configure(struct triggers *triggers, struct gate *gate);
/* They stay attached for the gate's life. */
int triggers_attach(struct triggers *triggers, struct gate *gate, const struct target *target);
int triggers_need_tracefs(struct triggers *triggers, const struct gate *gate);
uint64_t triggers_missed(const struct triggers *triggers);
void triggers_warn_unopened(const struct triggers *triggers);
/* After the gate has been freed, and perf has ended. */
void triggers_free(struct triggers *triggers);

#endif
