// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "util/diag.h"
#include "util/text.h"
#include "viewer/notes.h"
#include "viewer/shown.h"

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
	if (view->label)
		strings_take(notes,
			     xformat("--label matches %zu of %zu %s windows.",
				     view->matching - view->typical_count,
				     view->typical ? typical : file->windows.count - typical,
				     view_kind(view)));
}

void notes_add(struct strings *notes, const struct view *view)
{
	const struct windows_file *file = &view->file;
	bool keyed = false;

	note_choice(notes, view);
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

		diag_warn("while recording: %s", text);
	}
}
