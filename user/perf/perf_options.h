/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the installed perf record, as its own help lists them. */
#ifndef PERFGATE_PERF_PERF_OPTIONS_H
#define PERFGATE_PERF_PERF_OPTIONS_H

#include "util/list.h"
#include "util/text.h"

enum value_rule {
	VALUE_NONE,
	VALUE_REQUIRED,
	/* Only when joined to the option: -z3, --aio=2. */
	VALUE_OPTIONAL,
};

struct perf_option {
	char letter;
	/* Empty if it has only a letter. */
	char name[48];
	enum value_rule value;
};

struct perf_options {
	struct perf_option *items;
	size_t count;
};

void perf_options_parse(struct perf_options *options, const char *help);
void perf_options_free(struct perf_options *options);

const struct perf_option *perf_option_by_letter(const struct perf_options *options, char letter);
/* As perf reads it: whole, cut short where that is unambiguous, or with "no-" added or removed. */
const struct perf_option *perf_option_by_name(const struct perf_options *options, const char *name,
					      bool *negated);

#endif
