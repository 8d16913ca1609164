// SPDX-License-Identifier: GPL-2.0-only
/* perfgate windows: a histogram of durations, and a table of the slowest windows. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "util/text.h"
#include "viewer/ask_perf.h"
#include "viewer/summary.h"

#define BAR "########################################"
#define DOUBLINGS 64

/* Returned by value, so that one printf() can take several. */
struct shown {
	char text[32];
};

static struct shown duration(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	struct shown shown;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	snprintf(shown.text, sizeof(shown.text), "%.*f %s",
		 unit ? (value < 99.95) + (value < 9.995) : 0, value, units[unit]);
	return shown;
}

static void print_masked(const char *text)
{
	char *copy __free = xstrdup(text);

	text_mask_controls(copy, "");
	fputs(copy, stdout);
}

static void print_counts(const struct windows_file *file)
{
	if (file->complete)
		printf("%" PRIu64 " window%s of ", file->total, plural(file->total));
	else
		fputs("An unknown number of windows of ", stdout);
	print_masked(file->triggers);
	if (file->complete && file->end_ns >= file->start_ns)
		printf(" in %s", duration(file->end_ns - file->start_ns).text);
	if (file->complete)
		printf("; %" PRIu64 " kept", file->kept);
	else
		printf("; at least %zu kept", file->windows.count);
	if (file->slower_than_ns)
		printf(" for lasting %s or more", duration(file->slower_than_ns).text);
	putchar('\n');
}

static void print_percentiles(json_t *summary)
{
	json_t *all = json_object_get(json_object_get(summary, "totals"), "percentiles"), *one;
	const char *name;

	fputs("\nApproximate percentiles:", stdout);
	json_object_foreach(all, name, one)
		printf("  %s %s", name,
		       duration(json_integer_value(json_object_get(one, "approximate_ns"))).text);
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

static void print_window(const struct windows_file *file, size_t index)
{
	const struct kept_window *window = &file->windows.items[index];

	printf("%6zu %11.6f %9s %9s %9s %7" PRIu64 " %7" PRIu64 " %7d ", index + 1,
	       (double)(int64_t)(window->start_ns - file->start_ns) / 1e9,
	       duration(kept_window_ns(window)).text, duration(window->on_cpu_ns).text,
	       duration(window->off_cpu_ns).text, window->samples, window->blocked_samples,
	       window->tid);
	print_masked(window->thread);
	if (strcmp(window->outcome, "closed") != 0)
		printf(" (%s)", window->outcome);
	puts(window->inherited ? " (inherited)" : "");
}

static void print_windows(const struct view *view)
{
	char *command __free =
		perf_report_command(view->recording, &view->file.windows.items[view->first]);

	printf("\n%6s %11s %9s %9s %9s %7s %7s %7s %s\n", "WINDOW", "START (s)", "WALL", "ON CPU",
	       "OFF CPU", "SAMPLES", "BLOCKED", "TID", "THREAD");
	for (size_t i = 0; i < view->count; i++)
		print_window(&view->file, view->first + i);
	if (view->count > 1 && view->count < view->file.windows.count)
		printf("and %zu more; --top all lists them\n",
		       view->file.windows.count - view->count);
	printf("\nTo see window %zu in perf%s:\n  %s\n", view->first + 1,
	       view->file.windows.count > 1 ? " (--window N gives another's line)" : "", command);
}

/* The windows go out one at a time: a million would take gigabytes as one value. */
static void print_json(const struct view *view, const json_t *summary)
{
	putchar('{');
	json_dumpf(summary, stdout, JSON_EMBED);
	fputs(", \"windows\": [", stdout);
	for (size_t i = 0; i < view->count; i++) {
		json_auto_t *window = summary_of_window(view, view->first + i);

		fputs(i ? ",\n" : "\n", stdout);
		json_dumpf(window, stdout, 0);
	}
	puts("\n]}");
}

int view_windows(const struct view *view)
{
	json_auto_t *summary = summary_of_file(view);

	if (view->json) {
		print_json(view, summary);
		return 0;
	}
	print_counts(&view->file);
	if (view->file.counted) {
		print_percentiles(summary);
		print_histogram(&view->file);
	}
	if (view->count)
		print_windows(view);
	return 0;
}
