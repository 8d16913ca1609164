/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsing the values of --label and --key, and the conditions of --if. */
#ifndef PERFGATE_PROBE_VALUES_H
#define PERFGATE_PROBE_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#include "bpf/shared/values.h"
#include "util/memory.h"

/* The other steps of a formula are for fetching the argument. */
#define MAX_TYPED_STEPS (MAX_STEPS - 6)

/* An option and its text, which the caller owns. A zeroed one was not given. */
struct source {
	const char *option, *text;
};

enum origin {
	ORIGIN_CONSTANT,
	ORIGIN_ARGUMENT,
	ORIGIN_RETVAL,
};

/* A number: where it comes from, and what is then done to it. */
struct term {
	enum origin origin;
	unsigned int argument;
	/* Where the origin is named in the text. */
	const char *at;
	struct formula formula;
};

struct value {
	struct source source;
	bool is_text;
	/* As in struct value_code. */
	struct term number, length;
};

struct comparison {
	struct value value;
	/* Mask of enum ordering. */
	unsigned int accepted;
	/* What it is compared with, and where that is in the text. */
	const char *at;
	uint64_t number;
	bool is_negative;
	struct glob_code glob;
};

struct condition {
	struct source source;
	struct comparison items[MAX_COMPARISONS];
	size_t count;
};

/* These return what is to be freed, or NULL after telling the user why. */
struct value *value_parse(const char *option, const char *text);
struct condition *condition_parse(const char *option, const char *text);

/* Report a mistake with a caret under @at. The message's later lines give the way out. Returns -1. */
int source_fail(const struct source *source, const char *at, const char *format, ...)
	__printf(3, 4);

#endif
