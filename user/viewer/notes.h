/* SPDX-License-Identifier: GPL-2.0-only */
/* What people must know to read the chosen windows rightly, in the same words from every reader. */
#ifndef PERFGATE_VIEWER_NOTES_H
#define PERFGATE_VIEWER_NOTES_H

#include "util/list.h"
#include "viewer/view.h"

/* Each is a line of text that is safe to print. */
void notes_add(struct strings *notes, const struct view *view);
/* Only those about what durations and samples mean. */
void notes_add_caveats(struct strings *notes, const struct view *view);
/* Repeat the recorder's warnings as our own. */
void notes_warn_as_recorded(const struct view *view);

#endif
