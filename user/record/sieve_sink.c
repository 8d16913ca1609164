// SPDX-License-Identifier: GPL-2.0-only
/* The sink of --slower-than and --windows: perf writes to the sieve, which writes the files. */
#include <inttypes.h>
#include <unistd.h>

#include "gating/timed_calls.h"
#include "perf/sieve_args.h"
#include "perfdata/output.h"
#include "perfdata/windows_format.h"
#include "record/period.h"
#include "record/sink.h"
#include "sieve/sieve.h"
#include "util/deadline.h"
#include "util/diag.h"
#include "util/progress.h"

#define PING_NS (100 * NS_PER_MS)
#define LINE_NS (500 * NS_PER_MS)

struct sieving {
	struct sink sink;
	struct gating *gating;
	struct sieve *sieve;
	struct build_id_plan build_ids;
	/* The number of the ping that perf has yet to answer, or 0. */
	uint64_t ping;
	/* When the sieve had last listed the open windows, as of the last ping and the one before. */
	uint64_t pinged_after, earlier_pinged_after;
	uint64_t next_ping, next_line;
};

static struct sieving *sieving_of(struct sink *sink)
{
	return container_of(sink, struct sieving, sink);
}

static int check(const struct record_config *config)
{
	const char *option = config->gate.slower_than_ns ? "--slower-than" : "--windows";
	char *windows __free = xformat("%s" WINDOWS_SUFFIX, config->perf.output);

	if (!config->gate.spans.count && !timed_calls_wanted(&config->gate))
		return fail(
			"%s needs windows to time\n  add --in SPAN, --from and --to, --app or --bpf; or write --under FUNC --slower-than TIME",
			option);
	if (sieve_args_check(&config->perf, option) || output_check_regular(config->perf.output) ||
	    output_check_regular(windows))
		return -1;
	if (config->gate.summary && output_same_file(config->gate.summary, windows))
		return fail("--summary and %s would both write %s\n  choose another name", option,
			    windows);
	return config->gate.dry_run ? 0 : output_check_writable(windows, false);
}

static struct sink *sieving_create(struct record_config *config)
{
	struct build_id_plan build_ids;
	struct sieving *sieving;

	if (check(config) || sieve_args_build_ids(&config->perf, &build_ids) ||
	    sieve_args_add(&config->perf))
		return NULL;
	sieving = xzalloc(sizeof(*sieving));
	sieving->sink = (struct sink){ .ops = &sieve_sink, .config = config, .trouble_fd = -1 };
	sieving->build_ids = build_ids;
	return &sieving->sink;
}

static struct perf *sieving_start(struct sink *sink, struct gating *gating,
				  const struct target *target, struct wait_rules *rules)
{
	const struct record_config *config = sink->config;
	char *triggers __free = config->gate.spans.count
					? spans_as_typed(&config->gate.spans)
					: predicates_as_typed(&config->gate.predicates);
	const struct sieve_config sieve = {
		.output = config->perf.output,
		.triggers = triggers,
		.slower_than_ns = config->gate.slower_than_ns,
		.typical = config->gate.typical,
		.scope_all = config->gate.scope_all,
		.build_ids = &sieving_of(sink)->build_ids,
		.rules = rules,
		.listener = gating_name_fd(gating),
	};
	struct strings argv __cleanup(strings_free) = {};
	struct sieving *sieving = sieving_of(sink);
	int input __close = -1;

	sieving->gating = gating;
	sieving->sieve = sieve_start(&sieve, gating_gate(gating), &input);
	if (!sieving->sieve)
		return NULL;
	sink->trouble_fd = sieve_trouble_fd(sieving->sieve);
	perf_args_build(&config->perf, target, "-", &argv);
	return perf_start(&argv, "-", input, rules);
}

static int sieving_begin(struct sink *sink)
{
	const struct gating_options *options = &sink->config->gate;
	struct sieving *sieving = sieving_of(sink);
	uint64_t period_ns = 0;

	if (timed_calls_wanted(options) &&
	    period_of_events(gating_binding(sieving->gating), options->slower_than_ns, &period_ns))
		return -1;
	return sieve_begin(sieving->sieve, period_ns);
}

static void sieving_cancel(struct sink *sink)
{
	sieve_free(sieving_of(sink)->sieve);
	sieving_of(sink)->sieve = NULL;
	sink->trouble_fd = -1;
}

/*
 * perf sleeps until a buffer is half full or a command comes, and empties every buffer before it
 * takes the next command. So each answer proves that all before the previous ping has been sent.
 */
static void take_ping_answer(struct sieving *sieving, const struct perf *perf)
{
	if (!sieving->ping || !perf_has_answered(perf, sieving->ping))
		return;
	__atomic_store_n(&sieve_report(sieving->sieve)->sent_before, sieving->earlier_pinged_after,
			 __ATOMIC_RELEASE);
	sieving->ping = 0;
}

static void ping(struct sieving *sieving, struct perf *perf)
{
	sieving->earlier_pinged_after = sieving->pinged_after;
	sieving->pinged_after =
		__atomic_load_n(&sieve_report(sieving->sieve)->surveyed, __ATOMIC_ACQUIRE);
	sieving->ping = perf_send(perf, "ping");
}

static void show_progress(struct sieving *sieving)
{
	const struct sieve_report *report = sieve_report(sieving->sieve);

	progress_draw("%" PRIu64 " windows, %" PRIu64 " kept, %.1f MB",
		      gate_windows(gating_gate(sieving->gating)).opened, report->kept_windows,
		      (double)report->bytes / 1e6);
}

static uint64_t sieving_serve(struct sink *sink, struct perf *perf, bool perf_is_enabled)
{
	struct sieving *sieving = sieving_of(sink);
	uint64_t now = monotonic_ns();

	take_ping_answer(sieving, perf);
	if (now >= sieving->next_ping) {
		sieving->next_ping = now + PING_NS;
		if (perf_is_enabled && !sieving->ping)
			ping(sieving, perf);
	}
	if (now >= sieving->next_line) {
		show_progress(sieving);
		sieving->next_line = now + LINE_NS;
	}
	perf_relay(perf, NULL);
	return sieving->next_ping;
}

static void fill_account(struct account *account, const struct sieve_report *report)
{
	char *typical __free = report->typical_windows
				       ? xformat(" (%" PRIu64 " typical)", report->typical_windows)
				       : xstrdup("");

	account->tally = (struct tally){ .samples = report->kept_samples,
					 .throttles = report->throttles,
					 .lost_records = report->lost_records };
	account->median_ns = report->median_ns;
	if (report->kept_windows == report->typical_windows)
		account->why_empty = xstrdup("no window was slow enough to keep\n"
					     "  'perfgate windows' shows how long they took");
	warn_of_count(&(struct counted_doubt){
		report->unheld_samples, "kept windows may lack samples: there was no room to hold",
		"sample", "\n  lower the rate (-F) or free some disk, and do not stop perfgate" });
	strings_take(&account->lines,
		     xformat("kept %" PRIu64 " window%s%s in %.1f MB, and discarded %" PRIu64
			     " sample%s of the others; see 'perfgate windows'",
			     report->kept_windows, plural(report->kept_windows), typical,
			     (double)report->bytes / 1e6, report->discarded_samples,
			     plural(report->discarded_samples)));
	if (report->spilled_bytes)
		strings_take(
			&account->lines,
			xformat("%.1f MB of samples were spilled to disk until their windows passed the threshold",
				(double)report->spilled_bytes / 1e6));
	account_add_details(account, json_pack("{s:{s:I, s:I, s:I}, s:{s:I, s:I}}", "windows",
					       "kept", (json_int_t)report->kept_windows, "typical",
					       (json_int_t)report->typical_windows, "lost",
					       (json_int_t)report->lost_windows, "samples",
					       "discarded", (json_int_t)report->discarded_samples,
					       "unheld", (json_int_t)report->unheld_samples));
}

static int sieving_finish(struct sink *sink, struct perf *perf, const struct binding *binding)
{
	struct sieving *sieving = sieving_of(sink);
	int error;

	progress_end();
	sieve_stop(sieving->sieve);
	binding_disable(binding);
	error = perf_stop(perf, NULL);
	error |= sieve_finish(sieving->sieve, binding_lost(binding));
	strings_add(&sink->account.files, sink->config->perf.output);
	strings_take(&sink->account.files, xformat("%s" WINDOWS_SUFFIX, sink->config->perf.output));
	fill_account(&sink->account, sieve_report(sieving->sieve));
	return error;
}

static int sieving_conclude(struct sink *sink)
{
	struct sieving *sieving = sieving_of(sink);
	uint64_t unreadable = gate_count(gating_gate(sieving->gating), COUNT_UNREADABLE_LABELS);
	json_auto_t *more = json_pack(
		"{s:I, s:I, s:o}", "abandoned", (json_int_t)sink->account.windows.abandoned,
		"unreadable_labels", (json_int_t)unreadable, "warnings", account_warnings());
	int error = sieve_conclude(sieving->sieve, more);

	sieving_cancel(sink);
	return error;
}

const struct sink_ops sieve_sink = {
	.create = sieving_create,
	.start = sieving_start,
	.begin = sieving_begin,
	.cancel = sieving_cancel,
	.serve = sieving_serve,
	.finish = sieving_finish,
	.conclude = sieving_conclude,
};
