// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "arch/stack.h"
#include "perfdata/signatures.h"
#include "perfdata/windows_format.h"
#include "sieve/files.h"
#include "util/deadline.h"
#include "util/text.h"

#define FLUSH_BYTES (1 << 20)

static void add_line(struct sieve_files *files, json_t *taken)
{
	json_auto_t *value = taken;
	char *text __free = json_dumps(value, JSON_COMPACT);

	bytes_add(&files->lines, text, strlen(text));
	bytes_add(&files->lines, "\n", 1);
}

/* Only its owner may read it, as with perf's. */
static int create(const char *output, const char *suffix)
{
	char *path __free = xformat("%s%s", output, suffix);

	return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

/* The time of day may be stepped, so this is done again after each flush. */
static void compare_clocks(struct line_context *context)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	context->to_unix_ns = now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec - monotonic_ns();
}

static void quote_event_names(struct line_context *context, const struct stream *stream)
{
	struct strings names __cleanup(strings_free) = {};

	stream_name_events(stream, &names);
	for (size_t i = 0; i < names.count; i++) {
		json_auto_t *name = text_to_json(names.items[i]);

		strings_take(&context->events, json_dumps(name, JSON_ENCODE_ANY));
	}
}

static json_t *header_of(const struct sieve_config *config, const struct sieve_files *files,
			 const char *id, uint64_t now)
{
	uint64_t period_ns = files->report->period_ns, to_unix_ns = files->line_context.to_unix_ns;
	/* A reader of version 1 would take typical windows for slow ones, and lower bounds for durations. */
	int version = config->typical || period_ns ? WINDOWS_VERSION : 1;
	json_t *header =
		json_pack("{s:s, s:i, s:s, s:o, s:s, s:I, s:I, s:I}", "format", WINDOWS_FORMAT,
			  "version", version, "id", id, "triggers", text_to_json(config->triggers),
			  "scope", config->scope_all ? "all" : "thread", "slower_than_ns",
			  (json_int_t)config->slower_than_ns, "start_ns", (json_int_t)now,
			  "start_unix_ns", (json_int_t)now + (json_int_t)to_unix_ns);

	if (config->typical)
		json_object_set_new(header, "typical", json_integer(config->typical));
	if (period_ns)
		json_object_update_new(header, json_pack("{s:b, s:I}", "lower_bounds", true,
							 "period_ns", (json_int_t)period_ns));
	return header;
}

void files_create(struct sieve_files *files, const struct sieve_config *config, uint64_t now)
{
	char *label __free = NULL;
	uint64_t id = now;

	files->data.fd = create(config->output, "");
	files->windows_fd = files->data.fd < 0 ? -1 : create(config->output, WINDOWS_SUFFIX);
	if (files->windows_fd < 0 || getrandom(&id, sizeof(id), GRND_INSECURE) < 0) {
		files->report->error = errno;
		return;
	}
	label = xformat(WINDOWS_MARK "%016" PRIx64, id);
	if (!data_writer_begin(&files->data, files->data.fd, files->stream, label))
		files->report->error = errno;
	compare_clocks(&files->line_context);
	quote_event_names(&files->line_context, files->stream);
	add_line(files, header_of(config, files, text_after(label, WINDOWS_MARK), now));
}

void files_flush(struct sieve_files *files)
{
	struct sieve_report *report = files->report;

	if (!report->error && !data_writer_flush(&files->data, &files->build_ids.section))
		report->error = errno;
	if (!report->error)
		report->kept_samples += files->pending_samples;
	if (!report->error &&
	    !write_at(files->windows_fd, files->lines.at, files->lines.size, files->windows_size))
		report->error = errno;
	if (!report->error) {
		files->windows_size += files->lines.size;
		report->kept_windows += files->pending_windows;
		report->typical_windows += files->pending_typical;
		report->bytes = data_writer_size(&files->data) + files->windows_size;
	}
	files->data.pending.size = 0;
	files->lines.size = 0;
	files->pending_windows = 0;
	files->pending_typical = 0;
	files->pending_samples = 0;
	compare_clocks(&files->line_context);
}

void files_note_binaries(struct sieve_files *files, const char *record, size_t size)
{
	struct code_mapping mapping;
	int binary;

	sampled_add_record(&files->sampled, record, size);
	if (!code_mapping_parse(&mapping, record, size))
		return;
	binary = build_ids_note(&files->build_ids, &mapping);
	if (binary >= 0)
		sampled_add_mapping(&files->sampled, mapping.pid, binary);
	free(mapping.name);
}

/* In the sample that has just been added. */
static void clear_signatures(struct sieve_files *files, struct record_facts facts)
{
	const struct bytes *pending = &files->data.pending, *attr;
	uint64_t bits = stack_signature_bits();

	if (!bits || facts.event >= files->stream->events.count)
		return;
	attr = &files->stream->events.items[facts.event].attr;
	signatures_clear_sample(pending->at + pending->size - facts.size, attr->at, attr->size,
				bits);
}

void files_add_record(void *context, const char *record, struct record_facts facts)
{
	struct sieve_files *files = context;

	data_writer_add(&files->data, record, facts);
	files->pending_samples += is_sample(facts);
	if (is_sample(facts)) {
		sampled_add_process(&files->sampled, stream_sample_pid(files->stream, record));
		clear_signatures(files, facts);
	}
	if (files->data.pending.size > FLUSH_BYTES)
		files_flush(files);
}

void files_add_window(void *context, const struct timed_window *window)
{
	struct sieve_files *files = context;

	window_line_add(&files->lines, window, &files->line_context);
	files->pending_windows += !window->inherited;
	files->pending_typical += !window->inherited && window->typical;
	if (files->lines.size > FLUSH_BYTES)
		files_flush(files);
}

void files_add_totals(struct sieve_files *files, const struct durations *durations, uint64_t end,
		      json_t *more)
{
	const struct sieve_report *report = files->report;
	uint64_t missing = report->lost_samples + report->unheld_samples;
	json_t *histogram = json_array(), *totals;
	json_int_t windows = 0;

	files_flush(files);
	for (int bucket = 0; bucket < NR_BUCKETS; bucket++) {
		json_int_t count = (json_int_t)durations->buckets[bucket];

		if (count)
			json_array_append_new(
				histogram, json_pack("[I, I, I]", (json_int_t)bucket_start(bucket),
						     (json_int_t)bucket_start(bucket + 1), count));
		windows += count;
	}
	totals = json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "end_ns", (json_int_t)end,
			   "windows", windows, "kept", (json_int_t)report->kept_windows, "typical",
			   (json_int_t)report->typical_windows, "lost_windows",
			   (json_int_t)report->lost_windows, "lost_samples", (json_int_t)missing,
			   "histogram", histogram);
	json_object_update(totals, more);
	add_line(files, json_pack("{s:o}", "totals", totals));
	files_flush(files);
}

void files_cache_binaries(struct sieve_files *files, const struct build_id_plan *plan)
{
	struct build_ids *ids = &files->build_ids;
	struct binary *chosen __free = xzalloc((ids->binaries.count + 1) * sizeof(*chosen));
	const struct binary *vdso = NULL;
	bool needed[MAX_BUILD_IDS] = {};
	size_t count = 0;

	if (files->report->error || (!files->report->kept_samples && !plan->cache_all))
		return;
	sampled_mark(&files->sampled, needed);
	for (size_t i = 0; i < ids->binaries.count; i++) {
		const struct binary *binary = &ids->binaries.items[i];

		if (!binary->id.size ||
		    !(needed[i] || plan->cache_all || !strcmp(binary->name, KERNEL_NAME)))
			continue;
		chosen[count++] = *binary;
		if (!strcmp(binary->name, VDSO_NAME))
			vdso = binary;
	}
	perf_cache_add(&plan->cache, chosen, count);
	if (vdso && perf_cache_has(&plan->cache, vdso)) {
		build_ids_list_vdso(ids, vdso);
		/* If this fails the file stays as it was, and perf uses its own vdso. */
		data_writer_flush(&files->data, &ids->section);
	}
}

void files_free(struct sieve_files *files)
{
	data_writer_free(&files->data);
	build_ids_free(&files->build_ids);
	sampled_free(&files->sampled);
	close_fd(&files->windows_fd);
	bytes_free(&files->lines);
	strings_free(&files->line_context.events);
}
