// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>

#include "probe/probes.h"
#include "gate/skeleton.h"
#include "probe/file_watch.h"
#include "probe/inherited_cost.h"
#include "probe/kernel_probes.h"
#include "probe/syscall_probes.h"
#include "probe/tracepoint_probes.h"
#include "probe/uprobes.h"

struct probes {
	struct uprobes user;
	struct kernel_probes kernel;
	struct syscall_probes syscalls;
	struct tracepoint_probes tracepoints;
	struct readings readings;
	/* The kernel's, from when a span with values needs it until the gate is loaded. */
	struct btf *btf;
	struct tracefs *tracefs;
	struct file_watch files;
};

struct probes *probes_new(void)
{
	struct probes *probes = xzalloc(sizeof(*probes));

	probes->tracefs = tracefs_new();
	return probes;
}

void probes_free(struct probes *probes)
{
	file_watch_free(&probes->files);
	tracefs_free(probes->tracefs);
	uprobes_free(&probes->user);
	kernel_probes_free(&probes->kernel);
	tracepoint_probes_free(&probes->tracepoints);
	readings_free(&probes->readings);
	btf__free(probes->btf);
	free(probes);
}

static const struct btf *types_for(struct probes *probes, const struct span *span)
{
	if (!span_has_values(span))
		return NULL;
	probes->btf = probes->btf ?: btf__load_vmlinux_btf();
	return probes->btf;
}

int probes_add_user(struct probes *probes, const struct span *span, struct user_probe probe)
{
	file_watch_add(&probes->files, probe.site.image, probe.label);
	return uprobes_add(&probes->user, &probes->readings, span, &probe);
}

int probes_add_kernel(struct probes *probes, const struct span *span, const char *name,
		      uint64_t address)
{
	/* The end of a system call closes a window whose function's return was missed. */
	probes->syscalls.every_exit |= span->use == USE_IN;
	return kernel_probes_add(&probes->kernel, &probes->readings, types_for(probes, span), span,
				 name, address);
}

int probes_add_syscall(struct probes *probes, const struct span *span, int nr)
{
	return syscall_probes_add(&probes->syscalls, &probes->readings, span, nr);
}

int probes_add_tracepoint(struct probes *probes, const struct span *span, const char *name)
{
	return tracepoint_probes_add(&probes->tracepoints, &probes->readings,
				     types_for(probes, span), span, name);
}

void probes_describe(const struct probes *probes, FILE *out)
{
	syscall_probes_describe(&probes->syscalls, out);
	kernel_probes_describe(&probes->kernel, out);
	tracepoint_probes_describe(&probes->tracepoints, out);
	uprobes_describe(&probes->user, out);
}

int probes_configure(struct probes *probes, struct gate *gate)
{
	btf__free(probes->btf);
	probes->btf = NULL;
	readings_configure(&probes->readings, gate);
	syscall_probes_configure(&probes->syscalls, gate);
	kernel_probes_configure(&probes->kernel, gate);
	tracepoint_probes_configure(&probes->tracepoints, gate);
	return uprobes_configure(&probes->user, gate);
}

/* Give the watcher of the files all that the gate has come to hold since it held @count. */
static int store(struct probes *probes, struct gate *gate, size_t count)
{
	struct reach *reach = &probes->user.reach;

	if (reach->everywhere)
		file_watch_drop_thread_events(&probes->files);
	return file_watch_take(&probes->files, gate, count, &reach->thread_events);
}

int probes_attach(struct probes *probes, struct gate *gate, const struct target *target)
{
	size_t held;

	if (readings_load(&probes->readings, gate) ||
	    syscall_probes_attach(&probes->syscalls, gate) ||
	    kernel_probes_attach(&probes->kernel, probes->tracefs, gate) ||
	    tracepoint_probes_attach(&probes->tracepoints, gate) ||
	    file_watch_start(&probes->files, gate))
		return -1;
	held = gate_held(gate)->count;
	return uprobes_attach(&probes->user, probes->tracefs, gate, target)
		       ?: store(probes, gate, held);
}

int probes_extend(struct probes *probes, struct gate *gate, const struct target *target)
{
	reach_forget_threads(&probes->user.reach);
	return probes_catch_up(probes, gate, target);
}

int probes_catch_up(struct probes *probes, struct gate *gate, const struct target *target)
{
	size_t held = gate_held(gate)->count;

	return reach_target(&probes->user.reach, gate, target) ?: store(probes, gate, held);
}

struct file_watch *probes_files(struct probes *probes)
{
	return &probes->files;
}

uint64_t probes_missed(const struct probes *probes)
{
	return probes->kernel.has_kprobes ? tracefs_missed_kprobes(probes->tracefs) : 0;
}

struct hit_costs probes_hit_costs(const struct probes *probes)
{
	const struct uprobes *user = &probes->user;

	return (struct hit_costs){
		.emulated_ns = user->cost.ns[HIT_EMULATED],
		.stepped_ns = user->cost.ns[HIT_STEPPED],
		.return_ns = user->cost.ns[HIT_RETURN],
		.unknown = user->count && !user->cost.ns[HIT_EMULATED],
	};
}

uint64_t probes_time_search(const struct probes *probes)
{
	return probes->user.reach.everywhere ? 0 : probe_cost_of_search(&probes->user.cost);
}

uint64_t probes_time_birth(const struct probes *probes)
{
	const struct ints *ids = &probes->user.reach.ids;

	if (!uprobes_are_inherited(&probes->user))
		return 0;
	return inherited_cost_of_event(ids->items[0]) * ids->count;
}

int probes_count_switches(const struct probes *probes, struct gate *gate)
{
	if (!uprobes_are_inherited(&probes->user))
		return 0;
	return gate_attach(gate, gate_programs(gate)->progs.perfgate_switch);
}

void probes_hand_to_guardian(const struct probes *probes, const struct gate *gate)
{
	/* Probes in the kernel slow every process, so they must be gone when perfgate exits. */
	if (!probes->kernel.count)
		tracefs_hand_to_guardian(probes->tracefs, gate_held(gate));
}
