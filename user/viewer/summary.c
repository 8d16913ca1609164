// SPDX-License-Identifier: GPL-2.0-only
#include "util/diag.h"
#include "util/text.h"
#include "viewer/ask_perf.h"
#include "viewer/summary.h"

static json_t *percentiles(const struct windows_file *file)
{
	static const struct {
		const char *name;
		unsigned int hundredths;
	} wanted[] = { { "p50", 5000 }, { "p90", 9000 }, { "p99", 9900 }, { "p99.9", 9990 } };
	json_t *all = json_object();

	for (size_t i = 0; file->counted && i < ARRAY_SIZE(wanted); i++) {
		const struct duration_bucket *bucket =
			windows_file_percentile(file, wanted[i].hundredths);

		json_object_set_new(
			all, wanted[i].name,
			json_pack("{s:I, s:I, s:I}", "approximate_ns",
				  (json_int_t)((bucket->from_ns + bucket->below_ns) / 2), "from_ns",
				  (json_int_t)bucket->from_ns, "below_ns",
				  (json_int_t)bucket->below_ns));
	}
	return all;
}

static json_t *totals(const struct windows_file *file)
{
	json_t *histogram;

	if (!file->complete)
		return json_null();
	histogram = json_array();
	for (size_t i = 0; i < file->histogram.count; i++) {
		const struct duration_bucket *bucket = &file->histogram.items[i];

		json_array_append_new(histogram, json_pack("[III]", (json_int_t)bucket->from_ns,
							   (json_int_t)bucket->below_ns,
							   (json_int_t)bucket->count));
	}
	return json_pack("{s:I, s:I, s:I, s:I, s:I, s:o, s:o}", "end_ns", (json_int_t)file->end_ns,
			 "windows", (json_int_t)file->total, "kept", (json_int_t)file->kept,
			 "lost_windows", (json_int_t)file->lost_windows, "lost_samples",
			 (json_int_t)file->lost_samples, "percentiles", percentiles(file),
			 "histogram", histogram);
}

json_t *summary_of_warnings(void)
{
	json_t *warnings = json_array();

	for (size_t i = 0; i < diag_warnings()->count; i++)
		json_array_append_new(warnings, text_to_json(diag_warnings()->items[i]));
	return warnings;
}

json_t *summary_of_file(const struct view *view)
{
	const struct windows_file *file = &view->file;

	return json_pack("{s:i, s:o, s:s, s:s, s:I, s:I, s:I, s:o, s:o}", "version", 1, "recording",
			 text_to_json(view->recording), "triggers", file->triggers, "scope",
			 file->scope, "slower_than_ns", (json_int_t)file->slower_than_ns,
			 "start_ns", (json_int_t)file->start_ns, "listed",
			 (json_int_t)file->windows.count, "totals", totals(file), "warnings",
			 summary_of_warnings());
}

json_t *summary_of_window(const struct view *view, size_t index)
{
	const struct kept_window *window = &view->file.windows.items[index];
	char *command __free = perf_report_command(view->recording, window);

	return json_pack(
		"{s:I, s:I, s:I, s:I, s:I, s:I, s:i, s:i, s:s, s:I, s:I, s:s, s:b, s:b, s:s}",
		"number", (json_int_t)index + 1, "start_ns", (json_int_t)window->start_ns, "end_ns",
		(json_int_t)window->end_ns, "wall_ns", (json_int_t)kept_window_ns(window),
		"on_cpu_ns", (json_int_t)window->on_cpu_ns, "off_cpu_ns",
		(json_int_t)window->off_cpu_ns, "pid", window->pid, "tid", window->tid, "thread",
		window->thread, "samples", (json_int_t)window->samples, "blocked_samples",
		(json_int_t)window->blocked_samples, "outcome", window->outcome, "everyone",
		window->everyone, "inherited", window->inherited, "perf_report", command);
}
