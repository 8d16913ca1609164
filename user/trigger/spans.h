/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsing what the user gives to --in, --from, --to and the triggers' own options. */
#ifndef PERFGATE_TRIGGER_SPANS_H
#define PERFGATE_TRIGGER_SPANS_H

#include "probe/span.h"
#include "util/list.h"

#define MAX_SPANS 64

/* In the order that they were typed. A zeroed one is empty. */
struct spans {
	struct span *items;
	size_t count;
};

/* These return 0, or -1 after telling the user why. */
int spans_add_in(struct spans *spans, const char *value);
int spans_add_from(struct spans *spans, const char *value);
int spans_add_to(struct spans *spans, const char *value);
/* @value is NULL if the option had none. It replaces an earlier use of the same option. */
int spans_add_option(struct spans *spans, const struct trigger_kind *kind, const char *value);
/* These give the span that was added last its --if, --label or --key. @text must outlive it. */
int spans_add_condition(struct spans *spans, const char *text);
int spans_add_label(struct spans *spans, const char *text);
int spans_add_key(struct spans *spans, const char *text);
/* Fail if a --from still lacks its --to, or only one of the two has a --key. */
int spans_check(const struct spans *spans);

size_t spans_count(const struct spans *spans, enum span_use use);
/* As on the command line. To be freed. */
char *spans_as_typed(const struct spans *spans);
void spans_free(struct spans *spans);

/* "FUNC, FILE:FUNC or syscall:NAME": the names of calls, or of mere points. To be freed. */
char *span_forms(bool of_calls);

#endif
