/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the windows that a sample belongs to. */
#ifndef PERFGATE_VIEWER_COVER_H
#define PERFGATE_VIEWER_COVER_H

#include "perfdata/windows_reader.h"
#include "util/list.h"

struct cover {
	struct cover_entry *entries;
	size_t count;
};

/* Over @count windows, from index @first. */
void cover_init(struct cover *cover, const struct windows_file *file, size_t first, size_t count);
/* Replace what @found holds with the indexes of the windows. */
void cover_find(const struct cover *cover, int tid, uint64_t time_ns, struct ints *found);
void cover_free(struct cover *cover);

#endif
