/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes at the two ends of system calls: fentry for a few, and otherwise two tracepoints. */
#ifndef PERFGATE_PROBE_SYSCALL_PROBES_H
#define PERFGATE_PROBE_SYSCALL_PROBES_H

#include "gate/gate.h"
#include "probe/readings.h"

struct syscall_probes {
	/* By number. */
	struct call_uses calls[MAX_SYSCALLS];
	/* The first reading of each, at its entry and at its return. */
	uint16_t readings[MAX_SYSCALLS][2];
	bool any;
	/* The exit of every system call must be seen, whichever are named. */
	bool every_exit;
};

/* probe/probes.h describes these. */
int syscall_probes_add(struct syscall_probes *probes, struct readings *readings,
		       const struct span *span, int nr);
void syscall_probes_describe(const struct syscall_probes *probes, FILE *out);
void syscall_probes_configure(const struct syscall_probes *probes, struct gate *gate);
int syscall_probes_attach(const struct syscall_probes *probes, struct gate *gate);

#endif
