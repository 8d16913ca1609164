// SPDX-License-Identifier: GPL-2.0-only
/* perfgate diff, for people. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "util/text.h"
#include "viewer/diff.h"
#include "viewer/shown.h"

#define TOO_FEW '?'

static struct shown amount(double value, bool is_time)
{
	static const char *const units[] = { "", " k", " M", " G", " T" };
	struct shown shown = { "0" };
	size_t unit = 0;

	if (!value)
		return shown;
	if (is_time)
		return duration((uint64_t)MIN(value + 0.5, (double)INT64_MAX));
	for (; value >= (unit ? 999.5 : 99999.5) && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	snprintf(shown.text, sizeof(shown.text), value < 999.5 ? "%.3g%s" : "%.0f%s", value,
		 units[unit]);
	return shown;
}

static struct shown change(double value, bool is_time)
{
	struct shown shown = { "0" };

	if (value)
		snprintf(shown.text, sizeof(shown.text), "%c%.40s", value < 0 ? '-' : '+',
			 amount(fabs(value), is_time).text);
	return shown;
}

static void print_line(const char *text)
{
	json_auto_t *valid = text_to_json(text);
	char *shown __free = shown_lines(json_string_value(valid));

	text_mask_controls(shown, "");
	puts(shown);
}

static const char *heading_of(const struct diff *diff, int side)
{
	if (diff->view->before)
		return side == AFTER ? "AFTER" : "BEFORE";
	if (diff->view->file.slower_than_ns)
		return side == AFTER ? "SLOW" : "TYPICAL";
	return side == AFTER ? "CHOSEN" : "OTHERS";
}

static void print_side(const struct diff *diff, int side)
{
	const struct calls *calls = &diff->calls[side];
	const struct windows_file *file = &calls->view->file;
	char *of __free =
		counts_all_calls(file) ? xformat(" of %" PRIu64, file->total) : xstrdup("");
	char *line __free = NULL;

	if (calls->view->plain)
		line = xformat("%-7s %s", heading_of(diff, side), calls->view->recording);
	else
		line = xformat(
			"%-7s %s: %zu %s call%s%s; mean %s, with %s on CPU and %s off it",
			heading_of(diff, side), calls->view->recording, calls->count, calls->kind,
			plural(calls->count), of, wall_time(file, (uint64_t)calls->wall_ns).text,
			amount(calls->on_cpu_ns, true).text, amount(calls->off_cpu_ns, true).text);
	print_line(line);
}

static bool is_time(const struct diff *diff, const struct comparison *table)
{
	return diff->event_is_time || !table->measures[SAMPLED];
}

static bool has_both_measures(const struct comparison *table)
{
	return table->measures[SAMPLED] && table->measures[BLOCKED];
}

static void print_headings(const struct diff *diff, const struct comparison *table)
{
	char *title __free = xformat("%s%s%s, %s:", table->measures[SAMPLED] ? diff->event : "",
				     has_both_measures(table) ? " and " : "",
				     table->measures[BLOCKED] ? "blocked time" : "",
				     diff->view->plain ? "in all" : "for each call");

	putchar('\n');
	print_line(title);
	printf("%9s  ", "ADDED");
	if (has_both_measures(table))
		printf("%9s %9s ", "ON CPU", "BLOCKED");
	printf("%9s ", "SELF");
	for (int side = 0; side < NR_SIDES; side++)
		printf("%9s %s", heading_of(diff, side), diff->view->plain ? " SHARE " : "");
	puts(" FUNCTION");
}

static void print_row(const struct diff *diff, const struct comparison *table,
		      const struct compared *function)
{
	const struct cost *before = function->costs[BEFORE], *after = function->costs[AFTER];
	bool time = is_time(diff, table);
	double self = diff_each(diff, AFTER, after[SAMPLED].self + after[BLOCKED].self) -
		      diff_each(diff, BEFORE, before[SAMPLED].self + before[BLOCKED].self);

	printf("%9s%c ", change(function->added, time).text,
	       too_few_samples(function) ? TOO_FEW : ' ');
	for (int i = 0; has_both_measures(table) && i < NR_MEASURES; i++) {
		double added = diff_each(diff, AFTER, after[i].total) -
			       diff_each(diff, BEFORE, before[i].total);

		printf("%9s ", change(added, time).text);
	}
	printf("%9s ", function->frame ? change(self, time).text : "");
	for (int side = 0; side < NR_SIDES; side++) {
		printf("%9s ", amount(diff_total(diff, function, side), time).text);
		if (diff->view->plain)
			printf("%5.1f%% ", 100 * diff_share(diff, table, function, side));
	}
	putchar(' ');
	print_line(function->frame ? function->frame + 1 : "(all samples)");
}

/* Returns whether it marked a row. */
static bool print_table(const struct diff *diff, const struct comparison *table)
{
	size_t count = MIN(table->functions.count, diff->view->top_rows);
	bool marked = too_few_samples(&table->all);

	print_headings(diff, table);
	for (size_t i = 0; i < count; i++) {
		print_row(diff, table, &table->functions.items[i]);
		marked |= too_few_samples(&table->functions.items[i]);
	}
	if (count < table->functions.count)
		printf("and %zu more; --top all lists them\n", table->functions.count - count);
	print_row(diff, table, &table->all);
	return marked;
}

void diff_print_text(const struct diff *diff)
{
	bool marked = false;

	for (int side = 0; side < NR_SIDES; side++)
		print_side(diff, side);
	for (size_t i = 0; i < diff->notes.count; i++)
		puts(diff->notes.items[i]);
	for (size_t i = 0; i < diff->table_count; i++)
		marked |= print_table(diff, &diff->tables[i]);
	if (marked)
		printf("\n%c too few samples to tell\n", TOO_FEW);
}
