/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes at the two ends of system calls: fentry for a few, and otherwise two tracepoints. */
#ifndef PERFGATE_PROBE_SYSCALL_PROBES_H
#define PERFGATE_PROBE_SYSCALL_PROBES_H

#include "gate/gate.h"
#include "probe/span.h"

struct syscall_probes {
	/* By number. */
	struct call_uses calls[MAX_SYSCALLS];
	bool any;
	/* The exit of every system call must be seen, whichever are named. */
	bool every_exit;
};

/* probe/probes.h describes these. */
void syscall_probes_add(struct syscall_probes *probes, const struct span *span, int nr);
void syscall_probes_describe(const struct syscall_probes *probes, FILE *out);
void syscall_probes_configure(const struct syscall_probes *probes, struct gate *gate);
int syscall_probes_attach(const struct syscall_probes *probes, struct gate *gate);

#endif
