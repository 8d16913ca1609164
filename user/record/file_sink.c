// SPDX-License-Identifier: GPL-2.0-only
/* The sink of an ordinary recording: perf writes its files, and we only count what is in them. */
#include "arch/stack.h"
#include "perfdata/signatures.h"
#include "record/sink.h"
#include "util/deadline.h"
#include "util/diag.h"

static struct sink *file_create(struct record_config *config)
{
	struct sink *sink = xzalloc(sizeof(*sink));

	*sink = (struct sink){ .ops = &file_sink, .config = config, .trouble_fd = -1 };
	return sink;
}

static struct perf *file_start(struct sink *sink, struct gating *gating __maybe_unused,
			       const struct target *target, struct wait_rules *rules)
{
	struct strings argv __cleanup(strings_free) = {};
	const struct perf_args *args = &sink->config->perf;

	perf_args_build(args, target, args->output, &argv);
	return perf_start(&argv, args->output, -1, rules);
}

static int file_begin(struct sink *sink __maybe_unused)
{
	return 0;
}

static void file_cancel(struct sink *sink __maybe_unused)
{
}

static void clear_signatures(const char *path)
{
	const char *problem = signatures_clear(path, stack_signature_bits());

	if (problem)
		diag_warn(
			"perf's DWARF stacks may end at the first signed return address: cannot clear the signatures in %s, as %s\n"
			"  record with -g, or to an ordinary file without -z",
			path, problem);
}

static void count_files(struct sink *sink, const struct strings *files)
{
	for (size_t i = 0; i < files->count; i++) {
		clear_signatures(files->items[i]);
		account_add_file(&sink->account, files->items[i]);
	}
}

/* Count each finished file at once, as --switch-max-files deletes them later. */
static uint64_t file_serve(struct sink *sink, struct perf *perf,
			   bool perf_is_enabled __maybe_unused)
{
	struct strings files __cleanup(strings_free) = {};

	perf_relay(perf, &files);
	count_files(sink, &files);
	return NEVER;
}

static int file_finish(struct sink *sink, struct perf *perf, const struct binding *binding)
{
	const struct perf_args *args = &sink->config->perf;
	struct strings files __cleanup(strings_free) = {};
	int error;

	binding_disable(binding);
	error = perf_stop(perf, &files);
	if (!args->renames_output)
		strings_add(&files, args->output);
	count_files(sink, &files);
	/* An unfinished file looks empty, and -q hides the names of renamed ones. */
	if (error || !sink->account.files.count)
		account_give_up(&sink->account, args->output, "perf named no finished file");
	return error;
}

const struct sink_ops file_sink = {
	.create = file_create,
	.start = file_start,
	.begin = file_begin,
	.cancel = file_cancel,
	.serve = file_serve,
	.finish = file_finish,
};
