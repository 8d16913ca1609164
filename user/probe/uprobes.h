/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting probes on user code. Functions that fail have told the user why. */
#ifndef PERFGATE_PROBE_UPROBES_H
#define PERFGATE_PROBE_UPROBES_H

#include "gate/gate.h"
#include "symbols/exits.h"
#include "probe/cost.h"
#include "probe/tracefs.h"

struct uprobe {
	const struct image *image;
	uint64_t address;
	/* In the file. The kernel raises a semaphore for as long as the probe is in place. */
	uint64_t offset, semaphore_offset;
	struct probe_job job;
	/* The function or USDT probe that first needed it, or NULL if all do. */
	const char *label;
	/* Each set is one event in tracefs. */
	unsigned int set;
};

struct uprobes {
	struct uprobe *items;
	size_t count;
	unsigned int nr_sets;
	bool entries_repeat;
	struct probe_cost cost;
};

/* Probes at one place become one. */
int uprobes_add(struct uprobes *uprobes, struct uprobe probe);
void uprobes_describe(const struct uprobes *uprobes, FILE *out);
int uprobes_configure(struct uprobes *uprobes, struct gate *gate);
/* Without probing every process that maps the file. */
bool uprobes_can_follow_children(void);
int uprobes_attach(struct uprobes *uprobes, struct tracefs *tracefs, struct gate *gate,
		   const struct target *target);
/* Put the attached probes into further processes too. */
int uprobes_extend(const struct uprobes *uprobes, struct tracefs *tracefs, struct gate *gate,
		   const struct target *target);

#endif
