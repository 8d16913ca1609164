/* SPDX-License-Identifier: GPL-2.0-only */
/* Triggers open and close a gate's windows. Functions that fail have told the user why. */
#ifndef PERFGATE_TRIGGER_TRIGGER_H
#define PERFGATE_TRIGGER_TRIGGER_H

#include "gate/gate.h"
#include "symbols/image_set.h"
#include "trigger/kernel_function.h"
#include "probe/uprobes.h"
#include "util/text.h"

#define MAX_SPANS 64

/* What the user asked for. */
struct trigger_config {
	struct strings spans;
	/* Each --from, then its --to. */
	struct strings points;
	bool app;
	/* Each of these is NULL if it was not given. */
	const char *app_file;
	const char *bpf_object;
	/* Nothing rules out that the application changes the gate's word itself. */
	bool app_may_map;
};

static inline bool has_triggers(const struct trigger_config *config)
{
	return config->spans.count || config->points.count || config->app || config->bpf_object;
}

struct tracepoint {
	char *name;
	__u16 points;
};

/* What that comes to. A zeroed one has no trigger. */
struct triggers {
	const struct trigger_config *config;
	/* A bit for each kind in use, and for each that opens windows without a --from. */
	unsigned int kinds, opening_kinds;
	struct syscall_job syscalls[MAX_SYSCALLS];
	struct image_set images;
	/* How many of the images have been searched for landings. */
	size_t images_searched;
	size_t nr_functions;
	bool jumps_out;
	struct uprobes uprobes;
	struct kernel_functions kernel;
	struct {
		struct tracepoint *items;
		size_t count;
	} tracepoints;
	bool app_direct, has_sys_exit;
	struct user_program *program;
	/* NULL until a probe is defined. */
	struct tracefs *tracefs;
};

/* What a name was given as. */
struct use {
	/* The one point that it is, as a set; or 0 if it opens and closes windows itself. */
	__u16 point;
	bool at_return;
	const struct target *target;
};

/* Any operation but the first may be NULL. */
struct trigger_kind {
	/* How its names start. */
	const char *prefix;
	/* Why it might never open a window; NULL if it is only a point. */
	const char *why_unopened;
	int (*resolve)(struct triggers *triggers, const char *name, const struct use *use);
	void (*describe)(const struct triggers *triggers, FILE *out);
	/* Before the gate is loaded. */
	void (*configure)(struct triggers *triggers, struct gate *gate);
	int (*attach)(struct triggers *triggers, struct gate *gate);
	/* Hits that the kernel skipped, beyond the gate's own programs. */
	uint64_t (*missed)(const struct triggers *triggers);
	void (*free)(struct triggers *triggers);
};

extern const struct trigger_kind syscall_trigger, kernel_trigger, tracepoint_trigger, usdt_trigger,
	function_trigger, app_trigger, program_trigger;

/* Find all that @config names, with no effect on the system. @config must outlive @triggers. */
int triggers_plan(struct triggers *triggers, const struct trigger_config *config,
		  const struct target *target);
void triggers_describe(const struct triggers *triggers, FILE *out);
int triggers_configure(struct triggers *triggers, struct gate *gate);
/* They stay attached for the gate's life. */
int triggers_attach(struct triggers *triggers, struct gate *gate, const struct target *target);
int triggers_need_tracefs(struct triggers *triggers, const struct gate *gate);
int triggers_need_sys_exit(struct triggers *triggers, struct gate *gate);
uint64_t triggers_missed(const struct triggers *triggers);
void triggers_warn_unopened(const struct triggers *triggers);
/*
 * The kernel takes a tenth of a second or more to remove probes. Call this before the gate is
 * freed, and if the target has gone nobody waits for that.
 */
void triggers_hand_to_guardian(const struct triggers *triggers, const struct gate *gate);
/* After the gate has been freed, and perf has ended. */
void triggers_free(struct triggers *triggers);

#endif
