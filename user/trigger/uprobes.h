/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting probes on user code. Functions that fail have told the user why. */
#ifndef PERFGATE_TRIGGER_UPROBES_H
#define PERFGATE_TRIGGER_UPROBES_H

#include "gate/gate.h"
#include "symbols/image.h"
#include "trigger/tracefs.h"

#define MAX_UPROBES 4096

/* Each kind runs its own BPF program. */
enum uprobe_kind {
	UPROBE_RETURN,
	UPROBE_ENTRY,
	UPROBE_LOOP,
	UPROBE_EMPTY,
	NR_UPROBE_KINDS,
};

struct uprobe {
	const struct image *image;
	const char *function;
	uint64_t offset;
	enum uprobe_kind kind;
};

struct uprobes {
	struct uprobe *items;
	size_t count;
	struct tracefs *tracefs;
};

/* A second probe at the same place is ignored. */
int uprobes_add(struct uprobes *uprobes, const struct uprobe *probe);
void uprobes_configure(const struct uprobes *uprobes, struct gate *gate);
int uprobes_attach(struct uprobes *uprobes, struct gate *gate, const struct target *target);
void uprobes_free(struct uprobes *uprobes);

#endif
