/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The probe service. Triggers ask it for probes while a gate is planned; it then loads and
 * attaches the BPF programs behind them. Functions that fail have told the user why.
 */
#ifndef PERFGATE_PROBE_PROBES_H
#define PERFGATE_PROBE_PROBES_H

#include "gate/gate.h"
#include "probe/span.h"
#include "elf/site.h"

struct file_watch;
struct probes;
struct usdt;

struct probes *probes_new(void);
/* After the gate has been freed, and perf has ended. */
void probes_free(struct probes *probes);

/* Asking for probes has no effect on the system. Each @span must outlive @probes. */

struct user_probe {
	struct site site;
	/* The function or USDT probe that it is for; NULL if it serves all functions. */
	const char *label;
	/* A USDT semaphore's place in the file, or 0. The kernel raises it while the probe is in. */
	uint64_t semaphore_offset;
	/* The command maps it at its start, and the kernel will raise the wrong copy. */
	bool semaphore_needs_raising;
	/* The USDT probe that it is for, or NULL. It need not outlive the request. */
	const struct usdt *usdt;
	/* A jump may reach this entry again within one call. */
	bool may_repeat;
	/* As in struct probe_job. */
	uint16_t cfa_offset;
};

int probes_add_user(struct probes *probes, const struct span *span, struct user_probe probe);
/* @address tells functions of one name apart. It is 0 if the reader may not see it. */
int probes_add_kernel(struct probes *probes, const struct span *span, const char *name,
		      uint64_t address);
int probes_add_syscall(struct probes *probes, const struct span *span, int nr);
/* @name is SYSTEM:NAME. */
int probes_add_tracepoint(struct probes *probes, const struct span *span, const char *name);

/* A line for each, as --dry-run shows them. */
void probes_describe(const struct probes *probes, FILE *out);
/* Before @gate is loaded. */
int probes_configure(struct probes *probes, struct gate *gate);
/* They stay attached for the gate's life. */
int probes_attach(struct probes *probes, struct gate *gate, const struct target *target);
/* Put the attached probes into further processes too. */
int probes_extend(struct probes *probes, struct gate *gate, const struct target *target);
/* During start-up, when @target has gained tasks or is now to be sampled on every CPU. */
int probes_catch_up(struct probes *probes, struct gate *gate, const struct target *target);
/* The files that hold probes. */
struct file_watch *probes_files(struct probes *probes);

/* Hits that the kernel skipped, beyond those of the gate's own programs. */
uint64_t probes_missed(const struct probes *probes);

/* What probes on user code cost here. */
struct hit_costs {
	/* One hit, apart from its search of the probed tasks. */
	uint64_t emulated_ns, stepped_ns, return_ns;
	/* There are such probes, and they could not be timed. */
	bool unknown;
};

struct hit_costs probes_hit_costs(const struct probes *probes);
/* Time a search of all the tasks that have the probes now. */
uint64_t probes_time_search(const struct probes *probes);
/* Time what a new task pays for inheriting the probes. Only while they are in. */
uint64_t probes_time_birth(const struct probes *probes);
/* Keep COUNT_SLOWED_SWITCHES from now on, if there can be any. */
int probes_count_switches(const struct probes *probes, struct gate *gate);

/*
 * The kernel takes a tenth of a second or more to remove probes. Call this before the gate is
 * freed, and a helper process does that waiting.
 */
void probes_hand_to_guardian(const struct probes *probes, const struct gate *gate);

#endif
