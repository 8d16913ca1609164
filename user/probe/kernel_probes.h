/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes at the two ends of kernel functions: fentry where it works, and otherwise kprobes. */
#ifndef PERFGATE_PROBE_KERNEL_PROBES_H
#define PERFGATE_PROBE_KERNEL_PROBES_H

#include "gate/gate.h"
#include "probe/readings.h"
#include "probe/tracefs.h"

#define MAX_KERNEL_FUNCTIONS 64

struct kernel_function {
	char *name;
	uint64_t address;
	/* Another function has the same name, so the name cannot stand for this one. */
	bool ambiguous;
	struct call_uses uses;
	/* The first reading at its entry and at its return: for fentry, and for a kprobe. */
	uint16_t fentry_readings[2], kprobe_readings[2];
	/* The first that named it. */
	const struct span *span;
};

struct kernel_probes {
	struct kernel_function *items;
	size_t count;
	bool has_kprobes;
};

/* probe/probes.h describes these. */
int kernel_probes_add(struct kernel_probes *probes, struct readings *readings,
		      const struct btf *btf, const struct span *span, const char *name,
		      uint64_t address);
void kernel_probes_describe(const struct kernel_probes *probes, FILE *out);
void kernel_probes_configure(const struct kernel_probes *probes, struct gate *gate);
int kernel_probes_attach(struct kernel_probes *probes, struct tracefs *tracefs, struct gate *gate);
void kernel_probes_free(struct kernel_probes *probes);

#endif
