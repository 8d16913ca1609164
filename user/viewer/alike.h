/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether two sides can be compared, and what people must know if they are. */
#ifndef PERFGATE_VIEWER_ALIKE_H
#define PERFGATE_VIEWER_ALIKE_H

#include "viewer/view.h"

/*
 * Check @view against view->before, or without that against its own baseline.
 * Returns 0, perhaps after warnings, or -1 after telling the user why.
 */
int check_alike(const struct view *view);

#endif
