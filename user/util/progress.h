/* SPDX-License-Identifier: GPL-2.0-only */
/* One line on the terminal that says how far long work has come. */
#ifndef PERFGATE_UTIL_PROGRESS_H
#define PERFGATE_UTIL_PROGRESS_H

#include <stdint.h>

#include "util/memory.h"

/*
 * Call it as often as is convenient: it draws at most ten times a second, and only once the work has
 * lasted half a second. It shows "WHAT: 40%", or "WHAT: DONE" if @total is 0.
 */
void progress_show(const char *what, uint64_t done, uint64_t total);
/* Draw the line now, if stderr is a terminal and we are in its foreground. */
void progress_draw(const char *format, ...) __printf(1, 2);
/* Erase the line, if there is one. Every message does so first. */
void progress_end(void);

#endif
