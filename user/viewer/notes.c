// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "util/diag.h"
#include "util/text.h"
#include "viewer/notes.h"
#include "viewer/shown.h"

static void note_matches(struct strings *notes, const struct view *view)
{
	struct strings options __cleanup(strings_free) = {};
	size_t typical = view->file.typical_listed;
	char *all __free = NULL;

	if (view->label)
		strings_add(&options, "--label");
	if (view->slower_than_ns)
		strings_take(&options,
			     xformat("--slower-than %s", duration(view->slower_than_ns).text));
	if (view->faster_than_ns)
		strings_take(&options,
			     xformat("--faster-than %s", duration(view->faster_than_ns).text));
	all = strings_join(&options, ", ", " and ");
	strings_take(notes,
		     xformat("%s match%s %zu of %zu %s windows.", all,
			     options.count == 1 ? "es" : "", view->matching - view->typical_count,
			     view->typical ? typical : view->file.windows.count - typical,
			     view_kind(view)));
	if (!view->typical && view->slower_than_ns < view->file.slower_than_ns &&
	    (view->slower_than_ns || view->faster_than_ns))
		strings_take(notes, xformat("Windows under %s were not kept as slow.",
					    duration(view->file.slower_than_ns).text));
}

static void note_choice(struct strings *notes, const struct view *view)
{
	const struct windows_file *file = &view->file;
	size_t typical = file->typical_listed;

	if (view->typical)
		strings_take(notes, xformat("Only typical windows are shown: 1 in %" PRIu64
					    " of the fast ones was kept.",
					    file->typical_one_in));
	else if (typical && !view->typical_count)
		strings_take(notes, xformat("%zu typical window%s left out; --typical chooses %s.",
					    typical, typical == 1 ? " is" : "s are",
					    typical == 1 ? "it" : "them"));
	if (view_is_narrowed(view))
		note_matches(notes, view);
}

void notes_add(struct strings *notes, const struct view *view)
{
	note_choice(notes, view);
	notes_add_caveats(notes, view);
}

void notes_add_caveats(struct strings *notes, const struct view *view)
{
	const struct windows_file *file = &view->file;
	bool keyed = false;

	if (file->lower_bounds)
		strings_take(
			notes,
			xformat("Durations are lower bounds, good to %s. Only the calls that a sample saw are counted.",
				duration(file->period_ns).text));
	for (size_t i = 0; i < view->count; i++)
		keyed |= view_window(view, i)->keyed;
	if (keyed)
		strings_add(
			notes,
			"A keyed window's samples and CPU times are whatever its thread did meanwhile, for any request.");
}

void notes_warn_as_recorded(const struct view *view)
{
	for (size_t i = 0; i < view->file.warnings.count; i++) {
		char *text __free = shown_lines(view->file.warnings.items[i]);

		diag_warn("while recording %s: %s", view->recording, text);
	}
}
