// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "gate/gate.h"
#include "gate/bpf_support.h"
#include "gate/models.h"
#include "gate/skeleton.h"
#include "gate/tasks.h"
#include "perfgate_abi.h"
#include "util/deadline.h"
#include "util/diag.h"

/* About a second of slow windows at 100,000 a second. */
#define SLOW_RING_SIZE (8 << 20)
#define LABELLED_RING_SIZE (32 << 20)

struct gate {
	struct programs *programs;
	struct gate_config config;
	struct gate_word *word;
	uint64_t token;
	/* The windows that the application had opened directly, at the last tick. */
	uint64_t app_windows;
	struct ints held, held_programs;
	bool on;
	bool ever_on;
};

static bool tracks_tasks(const struct gate_config *config)
{
	return config->triggered || config->selects_tasks || config->has_command;
}

struct gate *gate_open(const struct gate_config *config, const struct target *target)
{
	struct programs *programs;
	struct gate *gate;

	if (require_bpf())
		return NULL;
	models_register();
	programs = programs__open();
	if (!programs) {
		fail_bpf("open the BPF programs");
		return NULL;
	}
	programs->rodata_gate->gate_settings.scope_all = config->scope_all;
	programs->rodata_gate->gate_settings.system_wide = target->system_wide;
	programs->rodata_gate->gate_settings.follow_children = target->follow_children;
	programs->rodata_gate->gate_settings.selects_tasks = config->selects_tasks;
	programs->rodata_gate->gate_settings.times_calls = config->times_calls;
	programs->rodata_gate->gate_settings.timed = config->timed;
	programs->rodata_gate->gate_settings.slower_than = config->slower_than_ns;
	programs->rodata_gate->gate_settings.typical = config->typical;
	programs->rodata_gate->gate_settings.typical_seed = monotonic_ns();
	programs->data_gate->gate_state.app_count = 1;
	bpf_program__set_autoload(programs->progs.perfgate_survey, config->timed);
	bpf_program__set_autoload(programs->progs.perfgate_exec, true);
	bpf_program__set_autoload(programs->progs.perfgate_fork, tracks_tasks(config));
	bpf_program__set_autoload(programs->progs.perfgate_exit, config->triggered);
	bpf_program__set_autoload(programs->progs.perfgate_cpu_time, config->triggered);
	bpf_program__set_autoload(programs->progs.perfgate_last_cpu_time, config->triggered);
	bpf_program__set_autoload(programs->progs.perfgate_mark,
				  tracks_tasks(config) && config->running_target);
	bpf_program__set_autoload(programs->progs.perfgate_census, tracks_tasks(config));
	/* To be placed exactly in a timed call, a sample must have its time before the walk. */
	if (!config->times_calls && kernel_runs_filters_early()) {
		bpf_program__set_flags(programs->progs.perfgate_filter, BPF_F_EARLY_FILTER);
		bpf_program__set_flags(programs->progs.perfgate_under, BPF_F_EARLY_FILTER);
	}

	gate = xzalloc(sizeof(*gate));
	gate->programs = programs;
	gate->config = *config;
	gate->on = !config->off;
	gate->ever_on = gate->on;
	return gate;
}

int gate_load(struct gate *gate)
{
	struct programs *programs = gate->programs;
	const struct settings *settings = gate_settings(gate);
	void *word;

	if (settings->timed)
		bpf_map__set_max_entries(programs->maps.gate_slow,
					 settings->labelled ? LABELLED_RING_SIZE : SLOW_RING_SIZE);
	if (settings->keyed_pairs)
		bpf_map__set_max_entries(programs->maps.gate_keyed, MAX_KEYED_WINDOWS);
	if (programs__load(programs))
		return fail_bpf("load the BPF programs");
	word = mmap(NULL, sizeof(*gate->word), PROT_READ | PROT_WRITE, MAP_SHARED,
		    gate_word_map(gate), 0);
	if (word == MAP_FAILED)
		return fail_bpf("map the gate's word");
	gate->word = word;
	gate->word->value = (gate->config.triggered && !gate->config.times_calls) +
			    (gate->on ? 0 : SHUT_BIAS) +
			    (gate->config.selects_tasks ? BYSTANDER_BIAS : 0);
	if (getrandom(&gate->token, sizeof(gate->token), GRND_INSECURE) < 0)
		return fail_bpf("draw a random number");
	gate->word->token = gate->token;

	if (gate_attach(gate, programs->progs.perfgate_exec))
		return -1;
	if (!tracks_tasks(&gate->config))
		return 0;
	if (gate->config.triggered && (gate_attach(gate, programs->progs.perfgate_exit) ||
				       gate_attach(gate, programs->progs.perfgate_last_cpu_time)))
		return -1;
	if (gate_attach(gate, programs->progs.perfgate_fork))
		return -1;
	return gate_set_role(gate, getpid(), ROLE_EXCLUDED);
}

void gate_free(struct gate *gate)
{
	if (!gate)
		return;
	ints_close(&gate->held);
	ints_free(&gate->held_programs);
	if (gate->word)
		munmap(gate->word, sizeof(*gate->word));
	programs__destroy(gate->programs);
	free(gate);
}

struct programs *gate_programs(const struct gate *gate)
{
	return gate->programs;
}

struct settings *gate_settings(const struct gate *gate)
{
	return &gate->programs->rodata_gate->gate_settings;
}

int gate_word_map(const struct gate *gate)
{
	return bpf_map__fd(gate->programs->maps.sample_disable);
}

int gate_thread_map(const struct gate *gate)
{
	return bpf_map__fd(gate->programs->maps.gate_threads);
}

int gate_share_maps(const struct gate *gate, struct bpf_object *object)
{
	const struct programs *programs = gate->programs;
	const struct bpf_map *const ours[] = {
		programs->maps.sample_disable, programs->maps.gate_threads,
		programs->maps.gate_counters,  programs->maps.gate_cgroups,
		programs->maps.rodata_gate,    programs->maps.data_gate,
		programs->maps.gate_slow,      programs->maps.gate_durations,
		programs->maps.gate_labels,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ours); i++) {
		struct bpf_map *theirs =
			bpf_object__find_map_by_name(object, bpf_map__name(ours[i]));

		if (!theirs || bpf_map__reuse_fd(theirs, bpf_map__fd(ours[i])))
			return fail_bpf("share the gate's maps with the BPF object");
	}
	return 0;
}

uint32_t gate_id(const struct gate *gate)
{
	struct bpf_map_info info = {};
	__u32 size = sizeof(info);

	bpf_obj_get_info_by_fd(gate_word_map(gate), &info, &size);
	return info.id;
}

uint64_t gate_token(const struct gate *gate)
{
	return gate->token;
}

int gate_attach(struct gate *gate, struct bpf_program *program)
{
	int link = bpf_raw_tracepoint_open(NULL, bpf_program__fd(program));

	if (link < 0)
		return fail_bpf("attach to a tracepoint");
	gate_hold(gate, link);
	return 0;
}

void gate_hold(struct gate *gate, int fd)
{
	list_add(&gate->held, fd);
}

void gate_release(struct gate *gate, int fd)
{
	struct ints *held = &gate->held;

	for (size_t i = held->count; i--;) {
		if (held->items[i] == fd) {
			held->items[i] = held->items[--held->count];
			close(fd);
			return;
		}
	}
}

void gate_hold_program(struct gate *gate, int fd)
{
	gate_hold(gate, fd);
	list_add(&gate->held_programs, fd);
}

const struct ints *gate_held(const struct gate *gate)
{
	return &gate->held;
}

void gate_arm(struct gate *gate, bool armed)
{
	__atomic_store_n(&gate->programs->data_gate->gate_state.armed, armed, __ATOMIC_SEQ_CST);
}

int gate_switch(struct gate *gate, bool on)
{
	if (on != gate->on)
		__atomic_add_fetch(&gate->word->value, on ? -SHUT_BIAS : SHUT_BIAS,
				   __ATOMIC_SEQ_CST);
	gate->on = on;
	gate->ever_on |= on;
	return on ? 0 : wait_for_overflows(gate_word_map(gate));
}

bool gate_is_on(const struct gate *gate)
{
	return gate->on;
}

bool gate_was_ever_on(const struct gate *gate)
{
	return gate->ever_on;
}

uint64_t *gate_count_each_cpu(const struct gate *gate, enum counter counter)
{
	uint64_t *values = xzalloc(libbpf_num_possible_cpus() * sizeof(*values));
	__u32 index = counter;

	bpf_map_lookup_elem(bpf_map__fd(gate->programs->maps.gate_counters), &index, values);
	return values;
}

uint64_t gate_count(const struct gate *gate, enum counter counter)
{
	return map_sum_over_cpus(bpf_map__fd(gate->programs->maps.gate_counters), counter);
}

uint64_t gate_probe_hits(const struct gate *gate)
{
	return gate_count(gate, COUNT_EMULATED_HITS) + gate_count(gate, COUNT_STEPPED_HITS) +
	       gate_count(gate, COUNT_RETURN_HITS);
}

/* Those that the application has counted in the word. */
static struct window_counts direct_windows(const struct gate *gate)
{
	uint64_t both = __atomic_load_n((uint64_t *)gate->word, __ATOMIC_RELAXED);
	uint64_t opened = gate->app_windows + (uint32_t)((both >> 32) - gate->app_windows);
	bool open = opened && (1 - both) % SHUT_BIAS;

	return (struct window_counts){ .opened = opened, .closed = opened - open };
}

void gate_tick(struct gate *gate)
{
	gate->app_windows = direct_windows(gate).opened;
}

struct window_counts gate_windows(const struct gate *gate)
{
	struct window_counts windows;

	if (gate_settings(gate)->app_direct)
		return direct_windows(gate);
	/* Openings last, so that they are never fewer than the endings. */
	windows.closed = gate_count(gate, COUNT_CLOSED);
	windows.abandoned = gate_count(gate, COUNT_ABANDONED);
	windows.opened = gate_count(gate, COUNT_OPENED);
	return windows;
}

uint64_t gate_missed_runs(const struct gate *gate)
{
	struct bpf_program *program;
	uint64_t missed = 0;

	bpf_object__for_each_program(program, gate->programs->obj)
		if (bpf_program__autoload(program))
			missed += program_missed_runs(bpf_program__fd(program));
	for (size_t i = 0; i < gate->held_programs.count; i++)
		missed += program_missed_runs(gate->held_programs.items[i]);
	return missed;
}
