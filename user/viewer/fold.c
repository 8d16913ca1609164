// SPDX-License-Identifier: GPL-2.0-only
/* perfgate fold: a recording's stacks, in the folded format of flame graph tools. */
#include <inttypes.h>
#include <string.h>

#include "util/diag.h"
#include "util/text.h"
#include "viewer/ask_perf.h"
#include "viewer/notes.h"

/* The sampled events but number @except, as "a, b"; to be freed. */
static char *list_events(const struct profile *profile, int except)
{
	char *list = xstrdup("");

	for (size_t i = 0; i < profile->events.count; i++) {
		char *before __free = list;

		list = (int)i == except ? xstrdup(before)
					: xformat("%s%s%s", before, *before ? ", " : "",
						  profile->events.items[i]);
	}
	return list;
}

static int choose_event(const struct view *view, const struct profile *profile, int *event)
{
	char *others __free = NULL;

	if (view->blocked) {
		*event = EVENT_BLOCKED;
		if (profile->has_blocked)
			return 0;
		if (view->plain)
			return fail(
				"'%s' has no blocked stacks, which need every context switch and its time\n"
				"  record with -g -e context-switches/period=1/ --switch-events",
				view->recording);
		return fail(
			"'%s' has no blocked stacks\n  record again, and leave its context-switches event unnamed",
			view->recording);
	}
	*event = view->event ? profile_find_event(profile, view->event) : 0;
	others = list_events(profile, *event);
	if (*event < 0)
		return fail("'%s' has no sampled event '%s'\n  choose from: %s", view->recording,
			    view->event, others);
	if (!view->event && *others)
		diag_note("folding %s only\n  --event chooses another: %s",
			  profile->events.items[0], others);
	return 0;
}

/* The format has no escapes, and the tools that read it make XML or JSON of the names. */
static char *foldable(const char *name)
{
	json_auto_t *valid = text_to_json(name);
	char *text = xstrdup(json_string_value(valid));

	text_mask_controls(text, "");
	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	return text;
}

static char *fold_stack(const struct profile *profile, const struct strings *names, int32_t leaf)
{
	struct ints frames __cleanup(ints_free) = {};
	size_t size = 1;
	char *text, *at;

	for (int32_t number = leaf; number != NO_PARENT;) {
		const struct profile_node *node = profile->nodes.items[number].bytes;

		list_add(&frames, node->frame);
		size += strlen(names->items[node->frame]) + 1;
		number = node->parent;
	}
	text = xzalloc(size);
	at = text;
	for (size_t i = frames.count; i--;)
		at = stpcpy(stpcpy(at, names->items[frames.items[i]]), i ? ";" : "");
	return text;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(((const struct key *)a)->bytes, ((const struct key *)b)->bytes);
}

/* Returns the number of lines. */
static size_t print_stacks(const struct profile *profile, int event)
{
	uint64_t *weights __free = xzalloc((profile->nodes.count + 1) * sizeof(*weights));
	struct strings names __cleanup(strings_free) = {};
	/* Different stacks may fold to the same text, so their weights are added up. */
	struct keys lines __cleanup(keys_free) = {};

	for (size_t i = 0; i < profile->frames.count; i++)
		strings_take(&names, foldable((const char *)profile->frames.items[i].bytes + 1));
	for (size_t i = 0; i < profile->cells.count; i++) {
		const struct profile_cell *cell = profile->cells.items[i].bytes;

		if (cell->event == event)
			weights[cell->node] += profile->cells.items[i].value;
	}
	for (size_t i = 0; names.count && i < profile->nodes.count; i++) {
		char *stack __free = weights[i] ? fold_stack(profile, &names, (int32_t)i) : NULL;

		if (stack)
			*keys_value(&lines, stack, strlen(stack)) += weights[i];
	}
	if (lines.count)
		qsort(lines.items, lines.count, sizeof(*lines.items), by_text);
	for (size_t i = 0; i < lines.count; i++)
		printf("%s %" PRIu64 "\n", (const char *)lines.items[i].bytes,
		       lines.items[i].value);
	return lines.count;
}

static void explain_no_stacks(const struct view *view, const struct profile *profile, int event)
{
	/* ask_perf_for_stacks() has said so. */
	if (view->plain && !profile->nodes.count)
		return;
	if (!view->count && view->file.windows.count)
		diag_note("no window is chosen\n  'perfgate windows' lists those that were kept");
	else if (!view->plain && !view->count)
		diag_note("no window was kept\n  'perfgate windows' shows how long they lasted");
	else if (view->blocked)
		diag_note("no blocked stack to fold\n  leave out --blocked for those on the CPU");
	else if (view->plain && profile->events.count > 1)
		diag_note("no sample of %s to fold\n  choose another event with --event",
			  profile->events.items[event]);
	else
		diag_note("no sample to fold\n  try --blocked, or record with a higher -F");
}

int view_fold(const struct view *view)
{
	struct profile profile __cleanup(profile_free) = {};
	struct strings notes __cleanup(strings_free) = {};
	int event;

	if (ask_perf_for_events(view, &profile) || choose_event(view, &profile, &event) ||
	    ask_perf_for_stacks(view, &profile))
		return -1;
	notes_warn_as_recorded(view);
	notes_add(&notes, view);
	for (size_t i = 0; i < notes.count; i++)
		diag_note("%s", notes.items[i]);
	if (!print_stacks(&profile, event))
		explain_no_stacks(view, &profile, event);
	return 0;
}
