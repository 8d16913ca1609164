// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "util/diag.h"
#include "viewer/alike.h"
#include "viewer/shown.h"

#define RECORD_BASELINE \
	"record with --slower-than TIME --typical N, or name two recordings: BEFORE AFTER"

static int check_chosen(const struct view *view)
{
	if (view->plain || view->count > view->typical_count)
		return 0;
	return fail("'%s' has no %s window%s to compare\n  'perfgate windows' shows %s",
		    view->recording, view_kind(view), view_is_narrowed(view) ? " that matches" : "",
		    view_is_narrowed(view) ? "what it has" : "how long they lasted");
}

static int check_baseline(const struct view *view)
{
	const struct windows_file *file = &view->file;

	if (view->plain)
		return fail("'%s' has no windows, so no slow calls to compare with the rest\n"
			    "  " RECORD_BASELINE,
			    view->recording);
	if (view->typical)
		return fail("--typical would compare the typical windows with themselves\n"
			    "  leave it out, or name two recordings: BEFORE AFTER");
	if (file->slower_than_ns && !file->typical_one_in)
		return fail("'%s' has no typical windows to compare the slow ones with\n"
			    "  " RECORD_BASELINE,
			    view->recording);
	if (check_chosen(view))
		return -1;
	if (view->typical_count)
		return 0;
	if (!file->slower_than_ns)
		return fail(
			"every window of '%s' is chosen, which leaves none to compare them with\n"
			"  say which are slow with --slower-than TIME; 'perfgate windows' shows how long they lasted",
			view->recording);
	return fail("'%s' kept no typical window%s\n"
		    "  record for longer, or with --typical below %" PRIu64,
		    view->recording, file->typical_listed ? " with that label" : "",
		    file->typical_one_in);
}

static struct shown threshold(const struct view *view)
{
	return view->file.slower_than_ns ? duration(view->file.slower_than_ns)
					 : (struct shown){ "none" };
}

static void warn_of_thresholds(const struct view *before, const struct view *after)
{
	uint64_t higher = MAX(before->file.slower_than_ns, after->file.slower_than_ns);

	if (before->file.slower_than_ns == after->file.slower_than_ns ||
	    (!after->typical && after->slower_than_ns >= higher))
		return;
	diag_warn(
		"the thresholds differ, so unlike calls were kept: %s in '%s', and %s in '%s'\n"
		"  record both with the same one, or compare the calls that pass both with --slower-than",
		threshold(before).text, before->recording, threshold(after).text, after->recording);
}

static void warn_of_triggers(const struct view *before, const struct view *after)
{
	char *first __free = xformat("%s --scope %s", before->file.triggers, before->file.scope);
	char *second __free = xformat("%s --scope %s", after->file.triggers, after->file.scope);
	char *message __free = xformat("%s in '%s', and %s in '%s'", first, before->recording,
				       second, after->recording);
	char *shown __free = shown_lines(message);

	if (strcmp(first, second) != 0)
		diag_warn("the triggers differ, so the calls may be unlike: %s\n"
			  "  record both with the same options",
			  shown);
}

int check_alike(const struct view *view)
{
	const struct view *before = view->before;

	if (!before)
		return check_baseline(view);
	if (before->plain != view->plain)
		return fail("'%s' has calls to divide its samples by, but '%s' has no windows\n"
			    "  record both with --windows or --slower-than TIME, or both without",
			    (view->plain ? before : view)->recording,
			    (view->plain ? view : before)->recording);
	if (view->plain)
		return 0;
	if (check_chosen(before) || check_chosen(view))
		return -1;
	warn_of_triggers(before, view);
	warn_of_thresholds(before, view);
	if (before->file.lower_bounds != view->file.lower_bounds)
		diag_warn("the durations in '%s' are lower bounds, but those in '%s' are exact\n"
			  "  record both with --in, or both with --under",
			  (view->file.lower_bounds ? view : before)->recording,
			  (view->file.lower_bounds ? before : view)->recording);
	return 0;
}
