// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "perfdata/windows_format.h"
#include "sieve/files.h"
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

void files_create(struct sieve_files *files, const struct sieve_config *config,
		  const struct stream *stream, uint64_t now)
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
	if (!data_writer_begin(&files->data, files->data.fd, stream, label))
		files->report->error = errno;
	add_line(files, json_pack("{s:s, s:i, s:s, s:o, s:s, s:I, s:I}", "format", WINDOWS_FORMAT,
				  "version", WINDOWS_VERSION, "id", text_after(label, WINDOWS_MARK),
				  "triggers", text_to_json(config->triggers), "scope",
				  config->scope_all ? "all" : "thread", "slower_than_ns",
				  (json_int_t)config->slower_than_ns, "start_ns", (json_int_t)now));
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
		report->bytes = data_writer_size(&files->data) + files->windows_size;
	}
	files->data.pending.size = 0;
	files->lines.size = 0;
	files->pending_windows = 0;
	files->pending_samples = 0;
}

void files_add_record(void *context, const char *record, struct record_facts facts)
{
	struct sieve_files *files = context;

	data_writer_add(&files->data, record, facts);
	files->pending_samples += is_sample(facts);
	if (files->data.pending.size > FLUSH_BYTES)
		files_flush(files);
}

/* jansson quotes the name alone: a whole line takes it ten times as long. */
void files_add_window(void *context, const struct timed_window *window)
{
	static const char *const outcomes[] = { "open", "closed", "abandoned" };
	json_auto_t *thread = text_to_json(window->thread);
	uint64_t off_cpu = window_off_cpu(window);
	struct sieve_files *files = context;
	char name[128] = {};
	const size_t most = 512;

	json_dumpb(thread, name, sizeof(name) - 1, JSON_ENCODE_ANY);
	files->lines.size +=
		snprintf(bytes_reserve(&files->lines, most), most,
			 "{\"start_ns\":%" PRIu64 ",\"end_ns\":%" PRIu64
			 ",\"pid\":%u,\"tid\":%u,\"thread\":%s,\"on_cpu_ns\":%" PRIu64
			 ",\"off_cpu_ns\":%" PRIu64 ",\"samples\":%" PRIu64
			 ",\"blocked_samples\":%" PRIu64 ",\"outcome\":\"%s\"%s%s}\n",
			 window->start, window->end, window->pid, window->tid, name,
			 window->end - window->start - off_cpu, off_cpu, window->samples,
			 window->blocked_samples, outcomes[window->outcome],
			 window->covered_tid == EVERYONE ? ",\"everyone\":true" : "",
			 window->inherited ? ",\"inherited\":true" : "");
	files->pending_windows += !window->inherited;
	if (files->lines.size > FLUSH_BYTES)
		files_flush(files);
}

void files_add_totals(struct sieve_files *files, const struct durations *durations, uint64_t end)
{
	const struct sieve_report *report = files->report;
	uint64_t missing = report->lost_samples + report->unheld_samples;
	json_t *histogram = json_array();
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
	add_line(files, json_pack("{s:{s:I, s:I, s:I, s:I, s:I, s:o}}", "totals", "end_ns",
				  (json_int_t)end, "windows", windows, "kept",
				  (json_int_t)report->kept_windows, "lost_windows",
				  (json_int_t)report->lost_windows, "lost_samples",
				  (json_int_t)missing, "histogram", histogram));
	files_flush(files);
}

void files_free(struct sieve_files *files)
{
	data_writer_free(&files->data);
	build_ids_free(&files->build_ids);
	close_fd(&files->windows_fd);
	bytes_free(&files->lines);
}
