// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "gating/account.h"
#include "perfdata/output.h"
#include "util/deadline.h"
#include "util/diag.h"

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

	account->files++;
	if (problem)
		account_give_up(account, path, problem);
}

void account_add_sifted(struct account *account, const struct sieve_report *sifted)
{
	account->sifted = sifted;
	account->tally.samples = sifted->kept_samples;
	account->tally.throttles = sifted->throttles;
	account->tally.lost_records = sifted->lost_records;
}

static void warn_if_empty(const struct account *account, const struct gate *gate,
			  const struct triggers *triggers)
{
	if (!gate_was_ever_on(gate))
		diag_warn("the gate never opened: the switch stayed off\n"
			  "  run 'perfgate on' while recording, or leave out --off");
	else if (triggers->kinds && !account->windows.opened)
		triggers_warn_unopened(triggers);
	else if (account->sifted && !account->sifted->kept_windows)
		diag_warn(
			"no window was slow enough to keep\n  'perfgate windows' shows how long they took");
	else if (!account->uncounted && !account->tally.samples)
		diag_warn(
			"no sample fell while the gate was open\n"
			"  raise the rate (-F), or record for longer; a sleeping thread is not sampled");
}

static void warn_of_doubts(const struct account *account, const struct gate *gate,
			   const struct triggers *triggers)
{
	const struct {
		uint64_t count;
		const char *before, *noun, *after;
	} doubts[] = {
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
		  "  an error path may skip the --to; under --scope all, threads share one window" },
		{ gate_count(gate, COUNT_APP_CONTENDED), "windows may be wrong: contention lost",
		  "call", " of the application\n  use --scope thread" },
		{ gate_count(gate, COUNT_FIBER_SWITCHES),
		  "the profile includes other fibers' work: a thread changed fibers", "time",
		  " inside a window\n  gate a function that does not yield" },
		{ gate_count(gate, COUNT_UNTRACKED), "windows may be missing: the kernel refused",
		  "request", " for a thread's storage" },
		{ gate_missed_runs(gate) + triggers_missed(triggers),
		  "windows may be missing or too long: the kernel skipped", "run",
		  " of our probes" },
		{ gate_count(gate, COUNT_COMPAT_SYSCALLS), "no window was opened for",
		  "system call", " by 32-bit code" },
		{ account->lost, "perf's buffer was full, and it lost", "sample",
		  "\n  enlarge it (-m), or lower the rate (-F)" },
		{ account->lost ? 0 : account->tally.lost_records,
		  "symbols may be missing: perf's buffer was full, and it lost", "record",
		  "\n  enlarge it (-m)" },
		{ gate_count(gate, COUNT_RECORDS_LOST),
		  "windows are missing: the kernel had no room for", "record",
		  " of slow windows\n  raise --slower-than, or leave a CPU free for perfgate" },
		{ account->sifted ? account->sifted->unheld_samples : 0,
		  "kept windows may lack samples: there was no room to wait for", "sample",
		  "\n  lower the rate (-F) or free some disk, and do not stop perfgate" },
		{ account->tally.throttles, "samples are missing: the kernel throttled sampling",
		  "time", "\n  lower the rate (-F), or raise kernel.perf_event_max_sample_rate" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(doubts); i++)
		if (doubts[i].count)
			diag_warn("%s %" PRIu64 " %s%s%s", doubts[i].before, doubts[i].count,
				  doubts[i].noun, plural(doubts[i].count), doubts[i].after);
}

void account_close(struct account *account, const struct binding *binding,
		   const struct triggers *triggers)
{
	account->engine = binding->engine->name;
	account->dropped = binding_dropped(binding);
	account->lost = binding_lost(binding);
	account->windows = gate_windows(binding->gate);
	/* With those that are still open. */
	account->windows.abandoned = account->windows.opened - account->windows.closed;
	warn_if_empty(account, binding->gate, triggers);
	warn_of_doubts(account, binding->gate, triggers);
}

static void print_ungated(const struct ungated *ungated)
{
	if (ungated->events)
		diag_note("ungated: %" PRIu64 " later event%s, for at most %" PRIu64
			  " ms each and %" PRIu64 " ms in all",
			  ungated->events, plural(ungated->events),
			  ms_rounded_up(ungated->longest_ns), ms_rounded_up(ungated->total_ns));
	else
		diag_note("ungated: 0 ms, as no later event was found");
}

static void print_sifted(const struct sieve_report *sifted)
{
	diag_note("kept %" PRIu64 " window%s in %.1f MB, and discarded %" PRIu64
		  " sample%s of the others; see 'perfgate windows'",
		  sifted->kept_windows, plural(sifted->kept_windows), (double)sifted->bytes / 1e6,
		  sifted->discarded_samples, plural(sifted->discarded_samples));
	if (sifted->spilled_bytes)
		diag_note("%.1f MB of samples waited on the disk for their windows to grow old",
			  (double)sifted->spilled_bytes / 1e6);
}

void account_print(const struct account *account)
{
	const struct window_counts *windows = &account->windows;
	const struct tally *tally = &account->tally;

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
	if (windows->opened)
		diag_note(
			"overhead: about %.*f%% of the run, at %.0f windows a second and %.*f us each",
			account->overhead.percent < 10 ? 2 : 0, account->overhead.percent,
			account->overhead.windows_per_second,
			account->overhead.window_ns < 100 ? 2 : 1,
			(double)account->overhead.window_ns / 1e3);
	if (account->sifted)
		print_sifted(account->sifted);
	if (account->ungated)
		print_ungated(account->ungated);
}

int account_check_summary(const char *path, const char *output)
{
	if (output_same_file(path, output))
		return fail("--summary and perf would both write %s\n  choose another name", path);
	return output_check_writable(path, false);
}

static json_t *tallied(const struct account *account, uint64_t count)
{
	return account->uncounted ? json_null() : json_integer((json_int_t)count);
}

/* NULL, for no key at all, if there is nothing to tell. */
static json_t *ungated_of(const struct ungated *ungated)
{
	if (!ungated)
		return NULL;
	return json_pack("{s:I, s:I, s:I}", "events", (json_int_t)ungated->events, "longest_ms",
			 (json_int_t)ms_rounded_up(ungated->longest_ns), "total_ms",
			 (json_int_t)ms_rounded_up(ungated->total_ns));
}

static json_t *overhead_of(const struct overhead_figures *overhead)
{
	return json_pack("{s:f, s:f, s:I, s:b}", "percent", overhead->percent, "windows_per_second",
			 overhead->windows_per_second, "window_ns", (json_int_t)overhead->window_ns,
			 "exceeded", overhead->exceeded);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *summary_of(const struct account *account)
{
	const struct window_counts *counts = &account->windows;
	const struct strings *texts = diag_warnings();
	json_t *warnings = json_array(), *windows, *samples;

	for (size_t i = 0; i < texts->count; i++)
		json_array_append_new(warnings, text_to_json(texts->items[i]));
	windows = json_pack("{s:I, s:I, s:I, s:I}", "opened", (json_int_t)counts->opened, "closed",
			    (json_int_t)counts->closed, "abandoned", (json_int_t)counts->abandoned,
			    "kept", (json_int_t)counts->opened);
	samples = json_pack("{s:o, s:I, s:I}", "kept", tallied(account, account->tally.samples),
			    "dropped", (json_int_t)account->dropped, "lost",
			    (json_int_t)account->lost);
	if (account->sifted) {
		set_count(windows, "kept", account->sifted->kept_windows);
		set_count(windows, "lost", account->sifted->lost_windows);
		set_count(samples, "discarded", account->sifted->discarded_samples);
		set_count(samples, "unheld", account->sifted->unheld_samples);
	}
	return json_pack("{s:i, s:s, s:o, s:o, s:o, s:o, s:o*, s:o}", "version", SUMMARY_VERSION,
			 "engine", account->engine, "windows", windows, "samples", samples,
			 "throttled", tallied(account, account->tally.throttles), "overhead",
			 overhead_of(&account->overhead), "ungated", ungated_of(account->ungated),
			 "warnings", warnings);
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
