/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel knows of a gate's timed windows. */
#ifndef PERFGATE_GATE_SURVEY_H
#define PERFGATE_GATE_SURVEY_H

#include "gate/gate.h"

struct survey;

/* @label is NULL if no window can have one. */
typedef void (*survey_visitor)(void *context, const struct window_record *record,
			       const struct label *label);

/* On failure the user has been told why. */
struct survey *survey_open(struct gate *gate);
void survey_free(struct survey *survey);

/*
 * Visit each open window, and then each kept one that has ended. Returns a time such
 * that every window begun by then has been visited, now or earlier, or has ended fast;
 * or 0 if that cannot be said this time.
 */
uint64_t survey_take(struct survey *survey, survey_visitor visit, void *context);

/* Of the windows that have ended. */
void survey_durations(const struct survey *survey, struct durations *sum);

#endif
