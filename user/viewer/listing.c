// SPDX-License-Identifier: GPL-2.0-only
/* perfgate windows: a histogram of durations, and a table of the slowest windows or labels. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "util/text.h"
#include "viewer/ask_perf.h"
#include "viewer/notes.h"
#include "viewer/pmus.h"
#include "viewer/shown.h"
#include "viewer/summary.h"

#define BAR "########################################"
#define DOUBLINGS 64

/* The columns that only some recordings have. */
struct columns {
	bool time, date, off_cpu_split;
	/* The sampled events, if there are several. */
	struct strings events;
	/* For each of the file's events, its column or -1. */
	struct ints column_of;
	/* Of the widest thread, if labels follow. */
	int thread_width;
};

static void print_masked(const char *text)
{
	char *copy __free = xstrdup(text);

	text_mask_controls(copy, "");
	fputs(copy, stdout);
}

static void print_counts(const struct windows_file *file)
{
	uint64_t typical = file->complete && file->typical >= 0 ? (uint64_t)file->typical
								: file->typical_listed;

	if (file->complete)
		printf("%" PRIu64 " window%s of ", file->total, plural(file->total));
	else
		fputs("An unknown number of windows of ", stdout);
	print_masked(file->triggers);
	if (file->complete && file->end_ns >= file->start_ns)
		printf(" in %s", duration(file->end_ns - file->start_ns).text);
	if (file->complete)
		printf("; %" PRIu64 " kept", file->kept - MIN(typical, file->kept));
	else
		printf("; at least %zu kept", file->windows.count - typical);
	if (file->slower_than_ns)
		printf(" for lasting %s or more", duration(file->slower_than_ns).text);
	if (file->typical_one_in)
		printf(", and %" PRIu64 " as typical", typical);
	if (file->abandoned > 0)
		printf("; %" PRId64 " abandoned", file->abandoned);
	if (file->unreadable_labels > 0)
		printf("; %" PRId64 " unreadable label%s", file->unreadable_labels,
		       plural(file->unreadable_labels));
	putchar('\n');
}

static void print_notes(const struct view *view)
{
	struct local_time began = local_time(view->file.start_unix_ns);
	struct strings notes __cleanup(strings_free) = {};

	if (view->file.start_unix_ns)
		printf("The recording began at %s %s %s.\n", began.date, began.time, began.zone);
	notes_add(&notes, view);
	for (size_t i = 0; i < notes.count; i++)
		puts(notes.items[i]);
	for (size_t i = 0; i < view->file.warnings.count; i++) {
		char *text __free = shown_lines(view->file.warnings.items[i]);

		printf("The recorder warned: %s\n", text);
	}
}

static void print_percentiles(const struct view *view, json_t *summary)
{
	json_t *all = json_object_get(json_object_get(summary, "totals"), "percentiles"), *one;
	const char *name;

	fputs("\nApproximate percentiles", stdout);
	if (view->file.lower_bounds)
		fputs(" of all the calls seen", stdout);
	else if (view_is_narrowed(view) || view->typical)
		fputs(" of all windows", stdout);
	putchar(':');
	json_object_foreach(all, name, one)
		printf("  %s %s", name,
		       wall_time(&view->file,
				 json_integer_value(json_object_get(one, "approximate_ns")))
			       .text);
	putchar('\n');
}

/* One row for each power of two. Row 0 also counts the windows of zero length. */
static void print_histogram(const struct windows_file *file)
{
	uint64_t rows[DOUBLINGS] = {}, most = 1;
	int first = DOUBLINGS, last = 0;

	for (size_t i = 0; i < file->histogram.count; i++) {
		last = DOUBLINGS - 1 - __builtin_clzll(file->histogram.items[i].from_ns | 1);
		first = MIN(first, last);
		rows[last] += file->histogram.items[i].count;
		most = MAX(most, rows[last]);
	}
	printf("\n%9s %9s %10s\n", "FROM", "BELOW", "WINDOWS");
	for (int row = first; row <= last && row < DOUBLINGS; row++) {
		int width = (int)((double)rows[row] / (double)most * (double)strlen(BAR));

		printf("%9s %9s %10" PRIu64 "%s%.*s\n", duration(row ? 1ULL << row : 0).text,
		       duration(2ULL << row).text, rows[row], rows[row] ? " " : "",
		       rows[row] ? MAX(width, 1) : 0, BAR);
	}
}

/* The thread's name and the window's marks; to be freed. */
static char *thread_of(const struct kept_window *window)
{
	bool closed = !strcmp(window->outcome, "closed");
	char *text = xformat("%s%s%s%s%s%s", window->thread, closed ? "" : " (",
			     closed ? "" : window->outcome, closed ? "" : ")",
			     window->inherited ? " (inherited)" : "",
			     window->typical ? " (typical)" : "");

	text_mask_controls(text, "");
	return text;
}

static int column_named(struct columns *columns, const char *name)
{
	if (is_switch_event(name))
		return -1;
	for (size_t i = 0; i < columns->events.count; i++)
		if (!strcmp(columns->events.items[i], name))
			return (int)i;
	strings_add(&columns->events, name);
	return (int)columns->events.count - 1;
}

static void choose_columns(struct columns *columns, const struct view *view)
{
	const struct windows_file *file = &view->file;
	struct local_time began = local_time(file->start_unix_ns);

	for (size_t i = 0; i < view->count; i++) {
		const struct kept_window *window = view_window(view, i);
		char *thread __free = thread_of(window);
		int width = (int)MAX(strlen(thread), strlen("THREAD"));

		if (window->start_unix_ns) {
			columns->time = true;
			columns->date |=
				!!strcmp(local_time(window->start_unix_ns).date, began.date);
		}
		columns->off_cpu_split |= window->off_cpu_split;
		if (file->labelled)
			columns->thread_width = MAX(columns->thread_width, width);
	}
	for (size_t i = 0; i < file->events.count; i++) {
		char *name __free = event_across_pmus(&file->events, i);

		list_add(&columns->column_of, column_named(columns, name));
	}
	if (columns->events.count == 1) {
		strings_free(&columns->events);
		columns->events = (struct strings){};
	}
}

static void columns_free(struct columns *columns)
{
	strings_free(&columns->events);
	ints_free(&columns->column_of);
}

static int time_width(const struct columns *columns)
{
	return (int)strlen(columns->date ? "2000-01-01 00:00:00.000000" : "00:00:00.000000");
}

static int event_width(const char *name)
{
	return (int)MAX(strlen(name), strlen("SAMPLES"));
}

static int wall_width(const struct windows_file *file)
{
	return file->lower_bounds ? 11 : 9;
}

static void print_headings(const struct windows_file *file, const struct columns *columns)
{
	printf("\n%6s %11s ", "WINDOW", "START (s)");
	if (columns->time)
		printf("%*s ", time_width(columns), "TIME OF DAY");
	printf("%*s %9s %9s ", wall_width(file), "WALL", "ON CPU", "OFF CPU");
	if (columns->off_cpu_split)
		printf("%9s %9s ", "SLEEPING", "CPU WAIT");
	for (size_t i = 0; i < columns->events.count; i++) {
		char *name __free = xstrdup(columns->events.items[i]);

		text_mask_controls(name, "");
		printf("%*s ", event_width(name), name);
	}
	printf("%s%7s %7s %-*s%s\n", columns->events.count ? "" : "SAMPLES ", "BLOCKED", "TID",
	       columns->thread_width, "THREAD", file->labelled ? " LABEL" : "");
}

static void print_time(const struct kept_window *window, const struct columns *columns)
{
	struct local_time local = local_time(window->start_unix_ns);

	if (!window->start_unix_ns)
		printf("%*s ", time_width(columns), "-");
	else if (columns->date)
		printf("%s %s ", local.date, local.time);
	else
		printf("%s ", local.time);
}

static void print_samples(const struct kept_window *window, const struct columns *columns)
{
	for (size_t i = 0; i < columns->events.count; i++) {
		const struct event_samples *samples = window->by_event;
		uint64_t count = 0;

		for (; samples && samples->count; samples++)
			if (columns->column_of.items[samples->event] == (int)i)
				count += samples->count;
		printf("%*" PRIu64 " ", event_width(columns->events.items[i]), count);
	}
	if (!columns->events.count)
		printf("%7" PRIu64 " ", window->samples);
}

static void print_window(const struct windows_file *file, const struct kept_window *window,
			 const struct columns *columns)
{
	char *thread __free = thread_of(window);
	char *label __free = shown_label(window);

	printf("%6zu %11.6f ", window->number,
	       (double)(int64_t)(window->start_ns - file->start_ns) / 1e9);
	if (columns->time)
		print_time(window, columns);
	printf("%*s %9s %9s ", wall_width(file), wall_time(file, kept_window_ns(window)).text,
	       duration(window->on_cpu_ns).text, duration(window->off_cpu_ns).text);
	if (window->off_cpu_split)
		printf("%9s %9s ", duration(window->sleeping_ns).text,
		       duration(window->waiting_ns).text);
	else if (columns->off_cpu_split)
		printf("%9s %9s ", "-", "-");
	print_samples(window, columns);
	printf("%7" PRIu64 " %7d %-*s", window->blocked_samples, window->tid, columns->thread_width,
	       thread);
	if (file->labelled)
		printf(" %s", label);
	putchar('\n');
}

static void print_rest(size_t shown, size_t all)
{
	if (shown < all)
		printf("and %zu more; --top all lists them\n", all - shown);
}

static void print_windows(const struct view *view)
{
	char *command __free = perf_report_command(view->recording, view_window(view, 0));
	struct columns columns __cleanup(columns_free) = {};

	choose_columns(&columns, view);
	print_headings(&view->file, &columns);
	for (size_t i = 0; i < view->count; i++)
		print_window(&view->file, view_window(view, i), &columns);
	print_rest(view->count, view->matching);
	printf("\nTo see window %zu in perf%s:\n  %s\n", view_window(view, 0)->number,
	       view->file.windows.count > 1 ? " (--window N gives another's line)" : "", command);
}

static void print_labels(const struct view *view, const struct label_groups *groups)
{
	static const unsigned int ranks[] = { 5000, 9000, 9900, 10000 };
	const struct windows_file *file = &view->file;
	int width = wall_width(file);

	printf("\nBy label, over the %zu %s window%s%s:\n", groups->window_count, view_kind(view),
	       plural(groups->window_count),
	       file->slower_than_ns ? " only, and not over all calls" : "");
	printf("%7s %*s %*s %*s %*s %*s %7s LABEL\n", "COUNT", width, "TOTAL", width, "P50", width,
	       "P90", width, "P99", width, "MAX", "SLOWEST");
	for (size_t i = 0; i < MIN(groups->count, view->top_rows); i++) {
		const struct label_group *group = &groups->items[i];
		const struct kept_window *slowest = group->windows[group->count - 1];
		char *label __free = shown_label(slowest);

		printf("%7zu %*s ", group->count, width, wall_time(file, group->total_ns).text);
		for (size_t j = 0; j < ARRAY_SIZE(ranks); j++)
			printf("%*s ", width,
			       wall_time(file, label_group_percentile(group, ranks[j])).text);
		printf("%7zu %s\n", slowest->number, label);
	}
	print_rest(view->top_rows, groups->count);
}

/*
 * The rows go out one at a time: a million would take gigabytes as one value. They are ASCII, so
 * that a label cannot steer a terminal that they are printed on.
 */
static void print_json(const struct view *view, const json_t *summary,
		       const struct label_groups *groups)
{
	size_t count = view->by_label ? MIN(groups->count, view->top_rows) : view->count;

	putchar('{');
	json_dumpf(summary, stdout, JSON_EMBED | JSON_ENSURE_ASCII);
	printf(", \"%s\": [", view->by_label ? "labels" : "windows");
	for (size_t i = 0; i < count; i++) {
		json_auto_t *row = view->by_label ? summary_of_label(&groups->items[i])
						  : summary_of_window(view, i);

		fputs(i ? ",\n" : "\n", stdout);
		json_dumpf(row, stdout, JSON_ENSURE_ASCII);
	}
	puts("\n]}");
}

int view_windows(const struct view *view)
{
	json_auto_t *summary = summary_of_file(view);
	struct label_groups groups __cleanup(label_groups_free) = {};

	if (view->by_label)
		label_groups_make(&groups, view->file.windows.items, view->count);
	if (view->json) {
		print_json(view, summary, &groups);
		return 0;
	}
	print_counts(&view->file);
	print_notes(view);
	if (view->file.counted) {
		print_percentiles(view, summary);
		print_histogram(&view->file);
	}
	if (groups.count)
		print_labels(view, &groups);
	else if (view->count && !view->by_label)
		print_windows(view);
	return 0;
}
