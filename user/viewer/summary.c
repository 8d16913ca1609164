// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "util/diag.h"
#include "util/text.h"
#include "viewer/ask_perf.h"
#include "viewer/notes.h"
#include "viewer/shown.h"
#include "viewer/summary.h"

static const struct {
	const char *name;
	unsigned int hundredths;
} wanted[] = { { "p50", 5000 }, { "p90", 9000 }, { "p99", 9900 }, { "p99.9", 9990 } };

static void set_count(json_t *object, const char *key, uint64_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)count));
}

json_t *summary_of_texts(const struct strings *texts)
{
	json_t *array = json_array();

	for (size_t i = 0; i < texts->count; i++)
		json_array_append_new(array, text_to_json(texts->items[i]));
	return array;
}

static void set_time_of_day(json_t *object, uint64_t unix_ns)
{
	struct local_time local;

	if (!unix_ns)
		return;
	local = local_time(unix_ns);
	set_count(object, "start_unix_ns", unix_ns);
	json_object_set_new(object, "time_of_day",
			    json_sprintf("%s %s %s", local.date, local.time, local.zone));
}

static void set_label(json_t *object, const struct kept_window *window)
{
	if (window->label)
		json_object_set(object, "label", window->label);
	if (window->label_cut)
		json_object_set_new(object, "label_cut", json_true());
	if (window->label_unreadable)
		json_object_set_new(object, "label_unreadable", json_true());
}

static json_t *percentiles(const struct windows_file *file)
{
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
	json_t *histogram, *all;

	if (!file->complete)
		return json_null();
	histogram = json_array();
	for (size_t i = 0; i < file->histogram.count; i++) {
		const struct duration_bucket *bucket = &file->histogram.items[i];

		json_array_append_new(histogram, json_pack("[III]", (json_int_t)bucket->from_ns,
							   (json_int_t)bucket->below_ns,
							   (json_int_t)bucket->count));
	}
	all = json_pack("{s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:o}", "end_ns",
			(json_int_t)file->end_ns, "windows", (json_int_t)file->total, "kept",
			(json_int_t)file->kept, "lost_windows", (json_int_t)file->lost_windows,
			"lost_samples", (json_int_t)file->lost_samples, "percentiles",
			percentiles(file), "histogram", histogram, "warnings",
			summary_of_texts(&file->warnings));
	if (file->typical >= 0)
		set_count(all, "typical", file->typical);
	if (file->abandoned >= 0)
		set_count(all, "abandoned", file->abandoned);
	if (file->unreadable_labels >= 0)
		set_count(all, "unreadable_labels", file->unreadable_labels);
	return all;
}

json_t *summary_of_warnings(void)
{
	return summary_of_texts(diag_warnings());
}

json_t *summary_of_file(const struct view *view)
{
	const struct windows_file *file = &view->file;
	struct strings notes __cleanup(strings_free) = {};
	json_t *all;

	all = json_pack("{s:i, s:o, s:s, s:s, s:I, s:I, s:I, s:o, s:o}", "version", 1, "recording",
			text_to_json(view->recording), "triggers", file->triggers, "scope",
			file->scope, "slower_than_ns", (json_int_t)file->slower_than_ns, "start_ns",
			(json_int_t)file->start_ns, "listed", (json_int_t)file->windows.count,
			"totals", totals(file), "warnings", summary_of_warnings());
	set_time_of_day(all, file->start_unix_ns);
	if (file->typical_one_in)
		set_count(all, "typical", file->typical_one_in);
	if (file->lower_bounds) {
		json_object_set_new(all, "lower_bounds", json_true());
		set_count(all, "period_ns", file->period_ns);
	}
	json_object_set_new(all, "chosen_from", json_string(view_kind(view)));
	set_count(all, "matching", view->matching);
	notes_add(&notes, view);
	json_object_set_new(all, "notes", summary_of_texts(&notes));
	return all;
}

static json_t *samples_by_event(const struct windows_file *file, const struct event_samples *list)
{
	json_t *all = json_object();

	for (; list->count; list++)
		set_count(all, file->events.items[list->event], list->count);
	return all;
}

json_t *summary_of_window(const struct view *view, size_t index)
{
	const struct kept_window *window = view_window(view, index);
	char *command __free = perf_report_command(view->recording, window);
	json_t *all;

	all = json_pack(
		"{s:I, s:I, s:I, s:I, s:I, s:I, s:i, s:i, s:s, s:I, s:I, s:s, s:b, s:b, s:s}",
		"number", (json_int_t)window->number, "start_ns", (json_int_t)window->start_ns,
		"end_ns", (json_int_t)window->end_ns, "wall_ns", (json_int_t)kept_window_ns(window),
		"on_cpu_ns", (json_int_t)window->on_cpu_ns, "off_cpu_ns",
		(json_int_t)window->off_cpu_ns, "pid", window->pid, "tid", window->tid, "thread",
		window->thread, "samples", (json_int_t)window->samples, "blocked_samples",
		(json_int_t)window->blocked_samples, "outcome", window->outcome, "everyone",
		window->everyone, "inherited", window->inherited, "perf_report", command);
	set_time_of_day(all, window->start_unix_ns);
	set_label(all, window);
	if (window->keyed)
		json_object_set_new(all, "key", json_sprintf("0x%" PRIx64, window->key));
	if (window->typical)
		json_object_set_new(all, "typical", json_true());
	if (window->off_cpu_split) {
		set_count(all, "sleeping_ns", window->sleeping_ns);
		set_count(all, "waiting_ns", window->waiting_ns);
	}
	if (window->by_event)
		json_object_set_new(all, "samples_by_event",
				    samples_by_event(&view->file, window->by_event));
	return all;
}

json_t *summary_of_label(const struct label_group *group)
{
	const struct kept_window *slowest = group->windows[group->count - 1];
	json_t *all = json_object(), *ranks = json_object();

	set_label(all, slowest);
	set_count(all, "count", group->count);
	set_count(all, "total_ns", group->total_ns);
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		set_count(ranks, wanted[i].name,
			  label_group_percentile(group, wanted[i].hundredths));
	json_object_set_new(all, "percentiles_ns", ranks);
	set_count(all, "max_ns", kept_window_ns(slowest));
	set_count(all, "slowest", slowest->number);
	return all;
}
