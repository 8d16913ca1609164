// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <inttypes.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "gating/timed_calls.h"
#include "symbols/spelling.h"
#include "symbols/timed_code.h"
#include "util/diag.h"

/* An LRU map sets up to this many free entries aside for each CPU. */
#define ENTRIES_FOR_EACH_CPU 128

bool timed_calls_wanted(const struct gating_options *options)
{
	for (size_t i = 0; i < options->predicates.count; i++)
		if (options->predicates.items[i].mark == MARK_FOR_UNDER)
			return options->slower_than_ns && !options->spans.count;
	return false;
}

static int check_kind(const struct predicate *predicate)
{
	if (predicate->kind == CODE_JIT)
		return fail(
			"cannot time --under %s: generated code takes no probe\n"
			"  time a native caller, or mark the calls with --app or with --from and --to",
			predicate->value);
	if (predicate->kind != CODE_USER)
		return fail(
			"cannot time --under %s: only a program's own functions are timed by a walk\n"
			"  write --in %s, which needs no trap in the kernel",
			predicate->value, predicate->value);
	return 0;
}

static void warn_of_steps(const struct timed_entries *entries, bool reads_arguments)
{
	const struct timed_entry *first = NULL;
	char *name __free = NULL;
	size_t count = 0;

	for (size_t i = 0; i < entries->count; i++)
		if (!entries->items[i].probe.emulated && !count++)
			first = &entries->items[i];
	if (!first)
		return;
	name = spelling_readable(first->name);
	diag_warn(
		"%s in %s has no cheap instruction to probe %s%s\n"
		"  each call takes a single step, which can cost ten times as much; time a caller%s",
		name, image_name(first->image),
		reads_arguments ? "before its arguments change" : "near its entry",
		count > 1 ? ", nor have other matches" : "",
		reads_arguments ? ", or leave out --label" : " if it is busy");
}

static int add_probes(struct probes *probes, const struct span *span,
		      const struct timed_entries *entries)
{
	for (size_t i = 0; i < entries->count; i++) {
		const struct timed_entry *entry = &entries->items[i];
		const struct user_probe probe = {
			.site = { entry->image, entry->probe.address, PROBE_ENTRY },
			.label = entry->name,
			.cfa_offset = entry->probe.cfa_offset,
		};

		if (probes_add_user(probes, span, probe))
			return -1;
	}
	return 0;
}

int timed_calls_plan(struct timed_calls *calls, const struct gating_options *options,
		     struct image_set *images, const struct target *target, struct probes *probes)
{
	if (options->scope_all)
		return fail(
			"--under times a call by its own thread's stack, and keeps no other's samples\n"
			"  leave out --scope all, or write --in for --under");
	for (size_t i = 0; i < options->predicates.count; i++) {
		const struct predicate *predicate = &options->predicates.items[i];
		const struct timed_request request = { predicate->name,
						       options->predicate_labels[i], images,
						       target };
		struct timed_entries entries = {};
		struct span *span = &calls->spans[i];
		int error;

		if (predicate->mark != MARK_FOR_UNDER)
			continue;
		span->use = USE_IN;
		span->label = options->predicate_labels[i];
		span->typed = xformat("%s %s", predicate->option, predicate->value);
		error = check_kind(predicate) ||
			timed_code_find(&request, &entries, &calls->ranges) ||
			add_probes(probes, span, &entries);
		if (!error)
			warn_of_steps(&entries, request.reads_arguments);
		free(entries.items);
		if (error)
			return -1;
	}
	return 0;
}

void timed_calls_configure(struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	bpf_map__set_max_entries(programs->maps.timed_calls,
				 MAX_TIMED_CALLS +
					 ENTRIES_FOR_EACH_CPU * libbpf_num_possible_cpus());
	bpf_program__set_autoload(programs->progs.perfgate_call_resumed, true);
	bpf_program__set_autoload(programs->progs.perfgate_resume_call, true);
	bpf_program__set_autoload(programs->progs.perfgate_flush_calls,
				  gate_settings(gate)->typical);
}

/* sched_switch runs in the task that leaves, and has been seen to miss a few switches in a thousand. */
int timed_calls_attach(struct gate *gate)
{
	struct programs *programs = gate_programs(gate);
	int link = bpf_raw_tracepoint_open("sched_exit_tp",
					   bpf_program__fd(programs->progs.perfgate_call_resumed));

	if (link < 0)
		return gate_attach(gate, programs->progs.perfgate_resume_call);
	gate_hold(gate, link);
	return 0;
}

void timed_calls_flush(struct gate *gate)
{
	if (gate_settings(gate)->typical &&
	    program_run(gate_programs(gate)->progs.perfgate_flush_calls, NULL, 0) < 0)
		diag_warn("the last typical calls may be missing: the kernel would not list them");
}

void timed_calls_add_to_account(struct account *account, const struct gate *gate)
{
	uint64_t untimed = gate_count(gate, COUNT_UNTIMED_SAMPLES);
	uint64_t calls = gate_probe_hits(gate);

	account->times_calls = true;
	strings_take(
		&account->lines,
		xformat("calls: %" PRIu64
			" probed; a window is one that a sample saw, and its time a lower bound",
			calls));
	account_add_details(account,
			    json_pack("{s:{s:I}, s:{s:I}}", "windows", "calls", (json_int_t)calls,
				      "samples", "untimed", (json_int_t)untimed));
	warn_of_count(&(struct counted_doubt){
		untimed,
		"slow calls may be missing: the probe had not seen the start of the call in",
		"sample",
		"\n  it began before the recording, or before a fork; if it never returns, time a function that it calls" });
}

void timed_calls_free(struct timed_calls *calls)
{
	for (size_t i = 0; i < ARRAY_SIZE(calls->spans); i++)
		free(calls->spans[i].typed);
	code_ranges_free(&calls->ranges);
}
