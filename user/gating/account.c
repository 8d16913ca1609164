// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "gating/account.h"
#include "util/diag.h"
#include "util/text.h"

#define SUMMARY_VERSION 1

void account_give_up(struct account *account, const char *path, const char *reason)
{
	if (!account->uncounted)
		diag_warn("cannot count the samples in %s: %s", path, reason);
	account->uncounted = true;
}

void account_add_file(struct account *account, const char *path)
{
	const char *problem = strcmp(path, "-") ? tally_add(&account->tally, path) : "it is stdout";

	strings_add(&account->files, path);
	if (problem)
		account_give_up(account, path, problem);
}

void account_add_details(struct account *account, json_t *details)
{
	account->details = account->details ?: json_object();
	json_object_update_recursive(account->details, details);
	json_decref(details);
}

void account_free(struct account *account)
{
	strings_free(&account->files);
	strings_free(&account->lines);
	json_decref(account->details);
	free(account->why_empty);
}

void warn_of_count(const struct counted_doubt *doubt)
{
	if (doubt->count)
		diag_warn("%s %" PRIu64 " %s%s%s", doubt->before, doubt->count, doubt->noun,
			  plural(doubt->count), doubt->after);
}

static void warn_if_empty(const struct account *account, const struct gate *gate,
			  const struct triggers *triggers)
{
	uint64_t failed = gate_count(gate, COUNT_FAILED_CONDITIONS);

	if (!gate_was_ever_on(gate))
		diag_warn("the gate never opened: the switch stayed off\n"
			  "  run 'perfgate on' while recording, or leave out --off");
	else if (!account->windows.opened && failed)
		diag_warn(
			"the gate never opened: --if was tried %" PRIu64 " time%s, and never held\n"
			"  to see the values, put --label VALUE in its place; cast an int, as in (s32)arg0",
			failed, plural(failed));
	else if (!account->windows.opened && gate_count(gate, COUNT_UNREADABLE_KEYS))
		diag_warn(
			"the gate never opened: no --from was reached with a --key that could be read");
	else if (triggers->count && !account->windows.opened)
		triggers_warn_unopened(triggers);
	else if (account->why_empty)
		diag_warn("%s", account->why_empty);
	else if (!account->uncounted && !account->tally.samples)
		diag_warn(
			"no sample fell while the gate was open\n"
			"  raise the rate (-F), or record for longer; a sleeping thread is not sampled");
}

static void warn_of_doubts(const struct account *account, const struct binding *binding,
			   const struct probes *probes)
{
	const struct gate *gate = binding->gate;
	bool paused = account->lost && binding_lost_in_pauses(binding);
	const struct counted_doubt doubts[] = {
		{ gate_count(gate, COUNT_TRAP_DEATHS), "our probes may be the cause of", "death",
		  " by SIGTRAP\n"
		  "  a program that copies its own code copies their breakpoints; run it without huge pages for its code, or use --under" },
		{ gate_count(gate, COUNT_OVERRUN),
		  "the profile includes samples from outside:", "window",
		  " stayed open after the call was over\n"
		  "  it was left by a switch of stacks or by code in a file that perfgate did not read,\n"
		  "  or another tracer attached to the same kernel function" },
		{ gate_count(gate, COUNT_CUT_SHORT), "samples are missing:", "window",
		  " ended early, at a jump through a pointer\n"
		  "  add --in for the function that it jumps to, or gate the caller" },
		{ gate_count(gate, COUNT_RESTARTED),
		  "the profile may include samples from outside:", "window",
		  " met no --to, and ran on to the next --from\n"
		  "  if requests overlap, the durations are wrong too: pair the two ends by value with --key\n"
		  "  or an error path may skip the --to; under --scope all, threads share one window" },
		{ gate_count(gate, COUNT_KEYS_REUSED),
		  "the profile may include samples from outside:", "window",
		  " met no --to, and ran on until its key came again\n"
		  "  check that both ends have the same --key; if another thread ends a request, add --scope all" },
		{ gate_count(gate, COUNT_KEYS_REFUSED),
		  "windows are missing: there was no room for", "key",
		  ", as at most 65,536 can be open at once\n"
		  "  check that both ends have the same --key, or choose fewer requests with --if" },
		{ gate_count(gate, COUNT_UNREADABLE_LABELS), "the memory of", "label",
		  " could not be read\n"
		  "  the address was wrong, or its page was not in memory: a probe cannot bring it in" },
		{ gate_count(gate, COUNT_UNREADABLE_CONDITIONS),
		  "windows may be missing: --if could not be read, and so did not hold,", "time",
		  "\n  an address was wrong or its page not in memory, or a text went on past 4,096 bytes;\n"
		  "  if a pointer may be null, test it first: 'arg0 != 0 && ...'" },
		{ gate_count(gate, COUNT_UNREADABLE_KEYS),
		  "windows may be missing or too long: --key could not be read", "time",
		  "\n  an address was wrong or its page not in memory, or the call ended with no retval" },
		{ gate_count(gate, COUNT_APP_CONTENDED), "windows may be wrong: contention lost",
		  "call", " of the application\n  use --scope thread" },
		{ gate_count(gate, COUNT_FIBER_SWITCHES),
		  "the profile includes other fibers' work: a thread changed fibers", "time",
		  " inside a window\n  use --under, which tells fibers apart; or gate a function that does not yield" },
		{ gate_count(gate, COUNT_UNTRACKED), "windows may be missing: the kernel refused",
		  "request", " for a thread's storage" },
		{ gate_missed_runs(gate) + probes_missed(probes),
		  "windows may be missing or too long: the kernel skipped", "run",
		  " of our probes" },
		{ gate_count(gate, COUNT_COMPAT_SYSCALLS), "no window was opened for",
		  "system call", " by 32-bit code" },
		{ paused ? 0 : account->lost, "perf did not empty its buffer in time, and lost",
		  "sample",
		  "\n  a larger buffer (-m) helps with bursts only; otherwise lower the rate (-F, -c),\n"
		  "  or give perf a free CPU and a faster disk or reader" },
		{ paused ? account->lost : 0,
		  "perf paused its --overwrite buffer to write it out, and lost", "sample",
		  "\n  take fewer snapshots, or leave out --overwrite" },
		{ account->lost ? 0 : account->tally.lost_records,
		  "symbols may be missing: perf's buffer was full, and it lost", "record",
		  "\n  enlarge it (-m)" },
		{ gate_count(gate, COUNT_RECORDS_LOST),
		  "windows are missing: the kernel had no room for", "record",
		  " of slow windows\n  raise --slower-than, or leave a CPU free for perfgate" },
		{ account->tally.throttles, "samples are missing: the kernel throttled sampling",
		  "time", "\n  lower the rate (-F), or raise kernel.perf_event_max_sample_rate" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(doubts); i++)
		warn_of_count(&doubts[i]);
}

void account_close(struct account *account, const struct binding *binding,
		   const struct triggers *triggers, const struct probes *probes)
{
	account->engine = binding->engine->name;
	account->has_only_predicates =
		binding_needs_filter(binding) && !triggers->count && !account->times_calls;
	account->dropped = binding_dropped(binding);
	account->lost = binding_lost(binding);
	account->windows = gate_windows(binding->gate);
	/* Windows that are still open count as abandoned too. */
	account->windows.abandoned = account->windows.opened - account->windows.closed;
	warn_if_empty(account, binding->gate, triggers);
	warn_of_doubts(account, binding, probes);
	if (gate_settings(binding->gate)->keyed_pairs &&
	    account->windows.abandoned > account->windows.closed)
		diag_warn(
			"most windows met no --to with their key\n"
			"  check that both ends have the same --key; if another thread ends a request, add --scope all");
}

void account_print(const struct account *account)
{
	const struct window_counts *windows = &account->windows;
	const struct tally *tally = &account->tally;

	if (account->has_only_predicates)
		diag_note("engine %s", account->engine);
	else
		diag_note("engine %s; windows: %" PRIu64 " opened, %" PRIu64 " closed, %" PRIu64
			  " abandoned",
			  account->engine, windows->opened, windows->closed, windows->abandoned);
	if (account->uncounted)
		diag_note("samples: %" PRIu64 " dropped, %" PRIu64
			  " lost; kept and throttled are unknown",
			  account->dropped, account->lost);
	else
		diag_note("samples: %" PRIu64 " kept, %" PRIu64 " dropped, %" PRIu64
			  " lost; throttled %" PRIu64 " time%s",
			  tally->samples, account->dropped, account->lost, tally->throttles,
			  plural(tally->throttles));
	if (windows->opened || account->overhead.percent >= 1)
		diag_note(
			"overhead: about %.*f%% of the target's CPU time, at %.0f %s a second and %.*f us each",
			account->overhead.percent < 10 ? 2 : 0, account->overhead.percent,
			account->overhead.windows_per_second,
			account->times_calls ? "calls" : "windows",
			account->overhead.window_ns < 100 ? 2 : 1,
			(double)account->overhead.window_ns / 1e3);
	for (size_t i = 0; i < account->lines.count; i++)
		diag_note("%s", account->lines.items[i]);
}

static json_t *tallied(const struct account *account, uint64_t count)
{
	return account->uncounted ? json_null() : json_integer((json_int_t)count);
}

static json_t *overhead_of(const struct overhead_figures *overhead)
{
	return json_pack("{s:f, s:f, s:I, s:b, s:I, s:I, s:f, s:I}", "percent", overhead->percent,
			 "windows_per_second", overhead->windows_per_second, "window_ns",
			 (json_int_t)overhead->window_ns, "exceeded", overhead->exceeded, "cost_ns",
			 (json_int_t)overhead->cost_ns, "cpu_ns", (json_int_t)overhead->cpu_ns,
			 "busiest_cpu_percent", overhead->busiest_cpu_percent, "slowed_switches",
			 (json_int_t)overhead->slowed_switches);
}

json_t *account_warnings(void)
{
	const struct strings *texts = diag_warnings();
	json_t *warnings = json_array();

	for (size_t i = 0; i < texts->count; i++)
		json_array_append_new(warnings, text_to_json(texts->items[i]));
	return warnings;
}

static json_t *summary_of(const struct account *account)
{
	const struct window_counts *counts = &account->windows;
	json_t *windows, *samples, *summary;

	windows = json_pack("{s:I, s:I, s:I, s:I}", "opened", (json_int_t)counts->opened, "closed",
			    (json_int_t)counts->closed, "abandoned", (json_int_t)counts->abandoned,
			    "kept", (json_int_t)counts->opened);
	samples = json_pack("{s:o, s:I, s:I}", "kept", tallied(account, account->tally.samples),
			    "dropped", (json_int_t)account->dropped, "lost",
			    (json_int_t)account->lost);
	summary = json_pack("{s:i, s:s, s:o, s:o, s:o, s:o}", "version", SUMMARY_VERSION, "engine",
			    account->engine, "windows", windows, "samples", samples, "throttled",
			    tallied(account, account->tally.throttles), "overhead",
			    overhead_of(&account->overhead));
	json_object_update_recursive(summary, account->details);
	json_object_set_new(summary, "warnings", account_warnings());
	return summary;
}

int account_write_summary(const struct account *account, const char *path)
{
	json_auto_t *summary = summary_of(account);
	FILE *file = fopen(path, "we");

	if (file) {
		bool written =
			!json_dumpf(summary, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) &&
			fputc('\n', file) != EOF;

		if (!fclose(file) && written)
			return 0;
	}
	return fail("cannot write the summary to %s: %s\n  its figures are above", path,
		    strerror(errno));
}
