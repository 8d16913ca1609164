/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages to the user. Each names the thing and the cause; a second line gives the way out. */
#ifndef PERFGATE_UTIL_DIAG_H
#define PERFGATE_UTIL_DIAG_H

#include "util/list.h"

#define EXIT_FAILED 125
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

void diag_note(const char *format, ...) __printf(1, 2);

/* Print a warning, and keep it for the summary. */
void diag_warn(const char *format, ...) __printf(1, 2);
const struct strings *diag_warnings(void);

/* Add messages to @list instead of printing them, until it is called with NULL. */
void diag_divert(struct strings *list);

/* Report an error and yield -1, which callers pass up without another message. */
#define fail(...) (diag_note(__VA_ARGS__), -1)

#endif
