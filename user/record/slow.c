// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "perf/sieve_args.h"
#include "perfdata/output.h"
#include "record/slow.h"
#include "util/diag.h"
#include "util/process.h"

#define PING_NS 100000000
#define LINE_NS 500000000
#define ERASE_LINE "\r\033[K"

static void add_words(char **text, const char *option, const char *value)
{
	char *earlier __free = *text;

	*text = xformat("%s%s%s%s%s", earlier, *earlier ? " " : "", option, value ? " " : "",
			value ?: "");
}

/* To be freed. */
static char *triggers_as_typed(const struct trigger_config *config)
{
	char *text = xstrdup("");

	for (size_t i = 0; i < config->spans.count; i++)
		add_words(&text, "--in", config->spans.items[i]);
	for (size_t i = 0; i < config->points.count; i++)
		add_words(&text, i % 2 ? "--to" : "--from", config->points.items[i]);
	if (config->app)
		add_words(&text, "--app", NULL);
	if (config->bpf_object)
		add_words(&text, "--bpf", config->bpf_object);
	return text;
}

int slow_check(const struct record_config *config)
{
	const char *option = config->gate.slower_than_ns ? "--slower-than" : "--windows";
	char *windows __free = xformat("%s.windows", config->perf.output);

	if (!config->gate.windows)
		return 0;
	if (!has_triggers(&config->gate.triggers))
		return fail(
			"%s needs windows to time\n  add --in SPAN, --from and --to, --app or --bpf",
			option);
	if (sieve_args_check(&config->perf, option) || output_check_regular(config->perf.output) ||
	    output_check_regular(windows))
		return -1;
	if (config->gate.summary && output_same_file(config->gate.summary, windows))
		return fail("--summary and %s would both write %s\n  choose another name", option,
			    windows);
	return config->gate.dry_run ? 0 : output_check_writable(windows, false);
}

int slow_start(struct slow *slow, const struct record_config *config, struct gate *gate,
	       int listener, int *input)
{
	char *triggers __free = triggers_as_typed(&config->gate.triggers);
	const struct sieve_config sieve = {
		.output = config->perf.output,
		.triggers = triggers,
		.slower_than_ns = config->gate.slower_than_ns,
		.scope_all = config->gate.scope_all,
		.listener = listener,
	};

	*input = -1;
	if (!config->gate.windows)
		return 0;
	slow->sieve = sieve_start(&sieve, gate, input);
	return slow->sieve ? 0 : -1;
}

/* perf sleeps until a buffer is half full, or a command comes. It empties them all before the next. */
static void ping(struct slow *slow, struct perf *perf)
{
	struct sieve_report *report = sieve_report(slow->sieve);
	uint64_t surveyed = __atomic_load_n(&report->surveyed, __ATOMIC_ACQUIRE);

	if (!perf_ping(perf, slow->cancel_fd))
		return;
	__atomic_store_n(&report->sent_before, slow->pinged_after, __ATOMIC_RELEASE);
	slow->pinged_after = surveyed;
}

uint64_t slow_tick(struct slow *slow, struct perf *perf, const struct gate *gate)
{
	uint64_t now = monotonic_ns();

	if (!slow->sieve)
		return UINT64_MAX;
	if (now >= slow->next_ping) {
		slow->next_ping = now + PING_NS;
		if (perf)
			ping(slow, perf);
	}
	/* A job in the background would write over the shell's prompt. */
	if (now >= slow->next_line && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
		const struct sieve_report *report = sieve_report(slow->sieve);

		fprintf(stderr,
			ERASE_LINE "perfgate: %" PRIu64 " windows, %" PRIu64 " kept, %.1f MB\r",
			gate_windows(gate).opened, report->kept_windows,
			(double)report->bytes / 1e6);
		slow->line_shown = true;
		slow->next_line = now + LINE_NS;
	}
	return slow->next_ping;
}

void slow_erase_line(struct slow *slow)
{
	if (slow->line_shown)
		fputs(ERASE_LINE, stderr);
	slow->line_shown = false;
}
