/* SPDX-License-Identifier: GPL-2.0-only */
/* One process whose perf map is followed. Nothing here touches the kernel's maps. */
#ifndef PERFGATE_UNWIND_JIT_PROCESS_H
#define PERFGATE_UNWIND_JIT_PROCESS_H

#include "unwind/jit_copies.h"
#include "unwind/jit_file.h"
#include "unwind/jit_names.h"
#include "unwind/jit_runtime.h"

#define MAX_JIT_RANGES (1 << 20)

/* What the processes of a recording share. */
struct jit_findings {
	struct jit_names names;
	/* Lines that were read, and those that were left out for each limit. */
	uint64_t nr_lines, nr_oversized, nr_crowded_out;
	/* Each is said once, whichever processes have it. */
	struct strings problems;
};

struct jit_process {
	struct jit_findings *findings;
	struct jit_file file;
	struct jit_code code;
	/* Only during a read: a new thread of node may make another. */
	struct jit_copies copies;
	struct runtime runtime;
	/* It has had lines from its present file. */
	bool has_lines;
};

/* Warn of @problem, which follows the name of @who, unless that has been done. Frees it. */
void jit_findings_warn(struct jit_findings *findings, const char *who, char *problem);

/* For one that has been running. If it was forked, it gets what its ancestors' maps list. */
void jit_process_meet(struct jit_process *process, struct jit_findings *findings, pid_t pid);
/* @parent may be NULL. */
void jit_process_fork(struct jit_process *process, struct jit_findings *findings,
		      const struct jit_event *event, const struct jit_process *parent);
void jit_process_exec(struct jit_process *process, const struct jit_event *event);

/* Look anew for its /tmp and its runtime. */
void jit_process_examine(struct jit_process *process);
/* Returns whether it now has another map than before. */
bool jit_process_open_map(struct jit_process *process);
/* Take some of the map's new lines. Returns whether there may be more. */
bool jit_process_read(struct jit_process *process);
/* Take them all, short of a writer that never stops. */
void jit_process_catch_up(struct jit_process *process);

void jit_process_warn_of_runtime(const struct jit_process *process);
void jit_process_free(struct jit_process *process);

#endif
