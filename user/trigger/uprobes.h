/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting probes on user code. Functions that fail have told the user why. */
#ifndef PERFGATE_TRIGGER_UPROBES_H
#define PERFGATE_TRIGGER_UPROBES_H

#include "gate/gate.h"
#include "symbols/exits.h"
#include "trigger/tracefs.h"

struct uprobe {
	struct site site;
	/* In the file. */
	uint64_t offset;
	/* The function that first needed it, or NULL if all do. */
	const char *function;
	/* Each set is one event in tracefs. */
	unsigned int set;
};

struct uprobes {
	struct uprobe *items;
	size_t count;
	unsigned int nr_sets;
	bool entries_repeat;
};

/* Probes at one place become one. */
int uprobes_add(struct uprobes *uprobes, const struct sites *sites, const char *function);
int uprobes_configure(struct uprobes *uprobes, struct gate *gate);
int uprobes_attach(const struct uprobes *uprobes, struct tracefs *tracefs, struct gate *gate,
		   const struct target *target);

#endif
