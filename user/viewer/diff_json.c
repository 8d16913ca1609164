// SPDX-License-Identifier: GPL-2.0-only
/* perfgate diff --json. The keys are a stable interface: see docs/comparing.md. */
#include <math.h>
#include <sys/param.h>

#include "util/text.h"
#include "viewer/diff.h"
#include "viewer/script.h"
#include "viewer/summary.h"

static const char *const side_keys[] = { "before", "after" };

static json_t *calls_to_json(const struct calls *calls)
{
	const struct windows_file *file = &calls->view->file;
	json_t *all = json_pack("{s:o, s:s}", "recording", text_to_json(calls->view->recording),
				"kind", calls->kind);

	if (calls->view->plain)
		return all;
	json_object_update_new(
		all,
		json_pack("{s:I, s:o, s:f, s:f, s:f, s:s, s:I, s:b}", "calls",
			  (json_int_t)calls->count, "of",
			  counts_all_calls(file) ? json_integer((json_int_t)file->total)
						 : json_null(),
			  "wall_ns", calls->wall_ns, "on_cpu_ns", calls->on_cpu_ns, "off_cpu_ns",
			  calls->off_cpu_ns, "triggers", file->triggers, "slower_than_ns",
			  (json_int_t)file->slower_than_ns, "lower_bounds", file->lower_bounds));
	return all;
}

static json_t *costs_to_json(const struct diff *diff, const struct comparison *table,
			     const struct compared *function, int side)
{
	static const char *const keys[] = { "sampled", "blocked" };
	json_t *all = json_pack("{s:f, s:f}", "total", diff_total(diff, function, side), "share",
				diff_share(diff, table, function, side));

	for (int i = 0; i < NR_MEASURES; i++) {
		const struct cost *cost = &function->costs[side][i];

		if (table->measures[i])
			json_object_set_new(all, keys[i],
					    json_pack("{s:f, s:f, s:I}", "total",
						      diff_each(diff, side, cost->total), "self",
						      diff_each(diff, side, cost->self), "samples",
						      (json_int_t)cost->samples));
	}
	return all;
}

static json_t *row_to_json(const struct diff *diff, const struct comparison *table,
			   const struct compared *function)
{
	json_t *row = function->frame
			      ? json_pack("{s:o, s:b}", "name", text_to_json(function->frame + 1),
					  "kernel", *function->frame == FRAME_KERNEL)
			      : json_object();

	json_object_update_new(row, json_pack("{s:f, s:f, s:b}", "added", function->added,
					      "standard_error", sqrt(function->variance),
					      "too_few_samples", too_few_samples(function)));
	for (int side = 0; side < NR_SIDES; side++)
		json_object_set_new(row, side_keys[side],
				    costs_to_json(diff, table, function, side));
	return row;
}

static json_t *table_to_json(const struct diff *diff, const struct comparison *table)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < MIN(table->functions.count, diff->view->top_rows); i++)
		json_array_append_new(rows, row_to_json(diff, table, &table->functions.items[i]));
	return json_pack("{s:o, s:b, s:s, s:o, s:I, s:o}", "event",
			 table->measures[SAMPLED] ? text_to_json(diff->event) : json_null(),
			 "blocked", table->measures[BLOCKED], "unit",
			 diff->event_is_time || !table->measures[SAMPLED] ? "ns" : "events", "all",
			 row_to_json(diff, table, &table->all), "differing",
			 (json_int_t)table->functions.count, "functions", rows);
}

void diff_print_json(const struct diff *diff)
{
	json_t *tables = json_array();
	json_auto_t *all = json_pack("{s:i, s:b, s:o, s:o}", "version", 1, "per_call",
				     !diff->view->plain, "notes", summary_of_texts(&diff->notes),
				     "warnings", summary_of_warnings());

	for (int side = 0; side < NR_SIDES; side++)
		json_object_set_new(all, side_keys[side], calls_to_json(&diff->calls[side]));
	for (size_t i = 0; i < diff->table_count; i++)
		json_array_append_new(tables, table_to_json(diff, &diff->tables[i]));
	json_object_set_new(all, "tables", tables);
	json_dumpf(all, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	putchar('\n');
}
