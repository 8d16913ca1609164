/* SPDX-License-Identifier: GPL-2.0-only */
/* One thing that the user named to open or close windows, as parsed from the command line. */
#ifndef PERFGATE_PROBE_SPAN_H
#define PERFGATE_PROBE_SPAN_H

#include <stdbool.h>
#include <stdint.h>

#include "probe/values.h"

struct trigger_kind;

enum span_use {
	/* --in: each call is a window. */
	USE_IN,
	/* The two points of a pair. */
	USE_FROM,
	USE_TO,
	/* An option of the kind's own, such as --app. */
	USE_OPTION,
};

/* How a kernel function may be probed. Only doctor insists on one way. */
enum kernel_method {
	METHOD_ANY,
	METHOD_FENTRY,
	METHOD_KPROBE,
};

struct span {
	const struct trigger_kind *kind;
	enum span_use use;
	/* The option and its value, for messages. */
	char *typed;
	/* The value without its kind's prefix and %return; empty if the option had none. */
	char *name;
	/* Which pair a point belongs to, from 0. */
	unsigned int pair;
	/* The point is the return of a call, not its start. */
	bool at_return;
	enum kernel_method method;
	/* The --if, --label and --key that follow it, or NULL. */
	struct condition *condition;
	struct value *label, *key;
};

static inline bool span_has_values(const struct span *span)
{
	return span->condition || span->label || span->key;
}

static inline bool span_is_point(const struct span *span)
{
	return span->use == USE_FROM || span->use == USE_TO;
}

/* Its bit in a mask of points; an empty mask if it is no point. */
static inline uint16_t span_point_mask(const struct span *span)
{
	return span_is_point(span) << (2 * span->pair + (span->use == USE_TO));
}

/* What the spans ask of one kernel function or system call. */
struct call_uses {
	/* --in names it. */
	bool gated;
	/* Masks of the points at its two ends. */
	uint16_t entry_points, return_points;
};

static inline void call_uses_add(struct call_uses *uses, const struct span *span)
{
	uses->gated |= span->use == USE_IN;
	*(span->at_return ? &uses->return_points : &uses->entry_points) |= span_point_mask(span);
}

#endif
