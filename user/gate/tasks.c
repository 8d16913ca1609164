// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <sys/pidfd.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "gate/tasks.h"
#include "util/diag.h"

#define MAX_ADMIT_ROUNDS 16

int gate_set_role(struct gate *gate, pid_t pid, enum role role)
{
	struct thread_state state = { .role = role, .word = role == ROLE_STARTING ? SHUT_BIAS : 0 };
	int pidfd __close = pidfd_open(pid, 0);

	if (role == ROLE_STARTING && gate_settings(gate)->selects_tasks) {
		state.is_selected = true;
		state.word -= BYSTANDER_BIAS;
	}
	if (pidfd < 0 || bpf_map_update_elem(gate_thread_map(gate), &pidfd, &state, BPF_ANY))
		return fail_bpf("give a process its thread word");
	return 0;
}

static int name_targets(int map, const struct ints *ids, bool whole_process)
{
	for (size_t i = 0; i < ids->count; i++) {
		struct target_key key = { .id = ids->items[i], .whole_process = whole_process };

		if (bpf_map_update_elem(map, &key, &(__u8){ 1 }, BPF_ANY))
			return -1;
	}
	return 0;
}

int gate_mark(struct gate *gate, const struct target *target, enum role role)
{
	struct programs *programs = gate_programs(gate);
	int targets = bpf_map__fd(programs->maps.targets);
	/* The program finds the roots' descendants itself, as any list of them is out of date. */
	const struct ints *pids = target->roots.count ? &target->roots : &target->pids;
	struct target_key key;
	int link __close = -1;

	if (!bpf_program__autoload(programs->progs.perfgate_mark))
		return 0;
	while (!bpf_map_get_next_key(targets, NULL, &key))
		if (bpf_map_delete_elem(targets, &key))
			return fail_bpf("mark the target's threads");
	programs->bss->role_to_mark = role;
	programs->bss->marks_descendants = target->roots.count && target->follow_children;
	link = iterator_open(programs->progs.perfgate_mark, 0);
	if (link < 0 || name_targets(targets, pids, true) ||
	    name_targets(targets, &target->tids, false))
		return fail_bpf("mark the target's threads");
	/* A thread that is not yet marked may start another behind the iterator. */
	for (int round = 0; round < MAX_ADMIT_ROUNDS; round++) {
		programs->bss->newly_marked = 0;
		if (iterator_run(link, &(struct bytes){}))
			return fail_bpf("mark the target's threads");
		if (!programs->bss->newly_marked)
			break;
	}
	return 0;
}

int gate_admit(struct gate *gate, const struct target *target)
{
	return gate_mark(gate, target, ROLE_RECORDED);
}

int gate_cover(struct gate *gate, const struct event_facts *event)
{
	struct state *state = &gate_programs(gate)->data_gate->gate_state;
	int cgroups = bpf_map__fd(gate_programs(gate)->maps.gate_cgroups);

	if (event->cpu < 0)
		return 0;
	state->cpus[event->cpu % MAX_CPUS] |= event->cgroup ? COVERS_CGROUPS : COVERS_ALL;
	state->any_cpu |= state->cpus[event->cpu % MAX_CPUS];
	if (event->cgroup && bpf_map_update_elem(cgroups, &event->cgroup, &(__u8){ 1 }, BPF_ANY))
		return fail("-G names more than %d cgroups\n  name their parent instead",
			    MAX_CGROUPS);
	return 0;
}

int gate_cpu_time(struct gate *gate, struct cpu_time *time)
{
	int link __close = iterator_open(gate_programs(gate)->progs.perfgate_cpu_time, 0);

	if (link < 0 || iterator_run(link, &(struct bytes){}))
		return fail_bpf("read the target's CPU time");
	*time = (struct cpu_time){ gate_count(gate, COUNT_RAN_NS),
				   gate_count(gate, COUNT_WAITED_NS) };
	return 0;
}

uint64_t gate_births(const struct gate *gate)
{
	return gate_count(gate, COUNT_BIRTHS);
}

const char *gate_privileged_program(const struct gate *gate)
{
	return gate_programs(gate)->bss->privileged_program;
}

int gate_count_tasks(struct gate *gate, struct task_census *census)
{
	struct programs *programs = gate_programs(gate);
	int link __close = iterator_open(programs->progs.perfgate_census, 0);

	programs->bss->task_census = (struct task_census){};
	if (link < 0 || iterator_run(link, &(struct bytes){}))
		return fail_bpf("count the target's threads");
	*census = programs->bss->task_census;
	return 0;
}

int gate_target_grew(struct gate *gate, uint64_t births)
{
	struct task_census census = {};

	/* In this order: a birth that the census no longer sees under way has been counted. */
	if (gate_count_tasks(gate, &census))
		return -1;
	return census.cloning > census.in_vfork || gate_births(gate) != births;
}
