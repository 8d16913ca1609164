// SPDX-License-Identifier: GPL-2.0-only
/* perfgate diff: read both sides, and compare them. */
#include <string.h>

#include "util/diag.h"
#include "util/text.h"
#include "viewer/alike.h"
#include "viewer/ask_perf.h"
#include "viewer/diff.h"
#include "viewer/notes.h"
#include "viewer/shown.h"

static void diff_free(struct diff *diff)
{
	for (int side = 0; side < NR_SIDES; side++)
		profile_free(&diff->profiles[side]);
	for (size_t i = 0; i < diff->table_count; i++)
		comparison_free(&diff->tables[i]);
	strings_free(&diff->notes);
}

static void take_side(struct diff *diff, int side, const struct view *view, size_t first,
		      size_t count)
{
	struct calls *calls = &diff->calls[side];

	*calls = (struct calls){ .view = view,
				 .kind = view->plain ? "all" : view_kind(view),
				 .count = count };
	for (size_t i = first; i < first + count; i++) {
		const struct kept_window *window = view_window(view, i);

		calls->wall_ns += (double)kept_window_ns(window) / (double)count;
		calls->on_cpu_ns += (double)window->on_cpu_ns / (double)count;
		calls->off_cpu_ns += (double)window->off_cpu_ns / (double)count;
	}
	diff->sides[side] = (struct side){ .profile = &diff->profiles[side],
					   .divisor = count ?: 1,
					   .triggers = view->file.triggers };
}

static void take_sides(struct diff *diff)
{
	const struct view *view = diff->view;
	size_t chosen = view->count - view->typical_count;

	take_side(diff, AFTER, view, 0, chosen);
	if (view->before) {
		take_side(diff, BEFORE, view->before, 0, view->before->count);
		return;
	}
	take_side(diff, BEFORE, view, chosen, view->typical_count);
	diff->calls[BEFORE].kind = view->file.slower_than_ns ? "typical" : "other";
	if (!view->file.slower_than_ns)
		diff->calls[AFTER].kind = "chosen";
	diff->profiles[AFTER].baseline = &diff->profiles[BEFORE];
}

static bool choose_if_in_both(struct diff *diff, const char *name)
{
	for (int side = 0; side < NR_SIDES; side++)
		diff->sides[side].event = profile_find_event(&diff->profiles[side], name);
	if (diff->sides[BEFORE].event < 0 || diff->sides[AFTER].event < 0)
		return false;
	diff->event = diff->profiles[AFTER].events.items[diff->sides[AFTER].event];
	diff->event_is_time = text_after(name, "cpu-clock") || text_after(name, "task-clock");
	return true;
}

static int choose_event(struct diff *diff)
{
	const struct view *view = diff->view;
	const struct strings *events = &diff->profiles[AFTER].events;
	char *before __free = strings_join(&diff->profiles[BEFORE].events, ", ", ", ");
	char *after __free = strings_join(events, ", ", ", ");

	if (view->event && choose_if_in_both(diff, view->event))
		return 0;
	for (size_t i = 0; !view->event && i < events->count; i++) {
		if (!choose_if_in_both(diff, events->items[i]))
			continue;
		if (events->count > 1 || diff->profiles[BEFORE].events.count > 1)
			diag_note("comparing %s only\n  --event chooses another", diff->event);
		return 0;
	}
	if (!view->before)
		return fail("'%s' has no sampled event '%s'\n  choose from: %s", view->recording,
			    view->event ?: "", after);
	return fail("the recordings have no event %s%sin common: '%s' has %s, and '%s' has %s\n"
		    "  record both with the same -e",
		    view->event ?: "", view->event ? " " : "", view->before->recording, before,
		    view->recording, after);
}

static int read_sides(struct diff *diff)
{
	const struct view *view = diff->view;

	for (int side = 0; side < NR_SIDES; side++)
		if (ask_perf_for_events(diff->calls[side].view, &diff->profiles[side]))
			return -1;
	if (choose_event(diff))
		return -1;
	if (view->before && ask_perf_for_stacks(view->before, &diff->profiles[BEFORE]))
		return -1;
	return ask_perf_for_stacks(view, &diff->profiles[AFTER]);
}

static bool has_callers(const struct profile *profile)
{
	for (size_t i = 0; i < profile->nodes.count; i++) {
		const struct profile_node *node = profile->nodes.items[i].bytes;

		if (node->parent == NO_PARENT)
			continue;
		node = profile->nodes.items[node->parent].bytes;
		if (node->parent != NO_PARENT)
			return true;
	}
	return false;
}

static void warn_of_unlike_stacks(const struct diff *diff, int side)
{
	const struct profile *own = &diff->profiles[side], *other = &diff->profiles[!side];
	const char *name = diff->calls[side].view->recording;

	if (other->has_blocked && !own->has_blocked)
		diag_warn("'%s' has no blocked stacks, so blocked time is not compared\n"
			  "  record it with -e context-switches/period=1/ --switch-events",
			  name);
	if (own->nodes.count && !has_callers(own) && has_callers(other))
		diag_warn(
			"'%s' has no call graphs, so only the SELF column compares like with like\n"
			"  record both with -g",
			name);
}

static void add_notes(struct diff *diff)
{
	const struct view *view = diff->view, *before = view->before;

	if (before)
		notes_warn_as_recorded(before);
	notes_warn_as_recorded(view);
	for (int side = 0; before && side < NR_SIDES; side++)
		warn_of_unlike_stacks(diff, side);
	if (view->plain)
		strings_add(
			&diff->notes,
			"Without windows there are no calls to divide by. These are totals, which compare only if both recordings cover the same work through the same gate; otherwise go by the shares.");
	else if (before && !view->typical && view->file.slower_than_ns)
		strings_add(
			&diff->notes,
			"Only slow calls are compared. A change that made some of them fast shows in their number, and not in the table.");
	if (!view->plain && !has_callers(&diff->profiles[AFTER]) &&
	    diff->profiles[AFTER].nodes.count)
		strings_add(&diff->notes, "The samples have no callers; record with -g for those.");
	notes_add_caveats(&diff->notes, view);
}

static void add_table(struct diff *diff, bool sampled, bool blocked)
{
	struct comparison *table = &diff->tables[diff->table_count++];

	*table = (struct comparison){ .sides = diff->sides, .measures = { sampled, blocked } };
	comparison_make(table);
}

int view_diff(const struct view *view)
{
	struct diff diff __cleanup(diff_free) = { .view = view };
	bool blocked;

	if (check_alike(view))
		return -1;
	take_sides(&diff);
	if (read_sides(&diff))
		return -1;
	add_notes(&diff);
	blocked = diff.profiles[BEFORE].has_blocked && diff.profiles[AFTER].has_blocked;
	add_table(&diff, true, blocked && diff.event_is_time);
	if (blocked && !diff.event_is_time)
		add_table(&diff, false, true);
	if (view->json)
		diff_print_json(&diff);
	else
		diff_print_text(&diff);
	return 0;
}
