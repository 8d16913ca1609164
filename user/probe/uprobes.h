/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on user code. */
#ifndef PERFGATE_PROBE_UPROBES_H
#define PERFGATE_PROBE_UPROBES_H

#include "probe/cost.h"
#include "probe/probes.h"
#include "probe/reach.h"
#include "probe/readings.h"
#include "probe/semaphores.h"
#include "probe/tracefs.h"

/* What one span wants of a probe. */
struct uprobe_use {
	const struct span *span;
	/* Bits of enum probe_action. */
	unsigned int actions;
};

/* Requests for one place become one probe. */
struct uprobe {
	const struct image *image;
	uint64_t address;
	/* In the file. */
	uint64_t offset, semaphore_offset;
	bool semaphore_needs_raising;
	struct {
		struct uprobe_use *items;
		size_t count;
	} uses;
	const char *label;
	/* The first of its readings. */
	uint16_t readings;
	uint16_t cfa_offset;
	/* Each set is one event in tracefs. */
	unsigned int set;
};

struct uprobes {
	struct uprobe *items;
	size_t count;
	unsigned int nr_sets;
	bool entries_repeat;
	struct reach reach;
	struct probe_cost cost;
	struct helper loader;
};

/* probe/probes.h describes these. */
int uprobes_add(struct uprobes *uprobes, struct readings *readings, const struct span *span,
		const struct user_probe *request);
void uprobes_describe(const struct uprobes *uprobes, FILE *out);
int uprobes_configure(struct uprobes *uprobes, struct gate *gate);
int uprobes_attach(struct uprobes *uprobes, struct tracefs *tracefs, struct gate *gate,
		   const struct target *target);
void uprobes_free(struct uprobes *uprobes);

/* If so, the target pays at each switch between its tasks, and at each hit for each of them. */
bool uprobes_are_inherited(const struct uprobes *uprobes);

#endif
