/* SPDX-License-Identifier: GPL-2.0-only */
/* Repeated measurements, and the Markdown tables that show them. */
#ifndef PERFGATE_BENCH_FIGURE_H
#define PERFGATE_BENCH_FIGURE_H

#include "util/list.h"

#define MAX_VALUES 64
#define MB 1e6

/* A zeroed one is empty. */
struct figure {
	double values[MAX_VALUES];
	size_t count;
};

void figure_add(struct figure *figure, double value);
/* Add each of the numbers in @text. */
void figure_read(struct figure *figure, const char *text);
double median(const struct figure *figure);

/* @columns is "A | B | C". */
void table(const char *title, const char *columns);
void cell(const char *format, ...) __printf(1, 2);
/* The median, and in brackets the least and the most. */
void cell_figure(const struct figure *figure);
/* Print the ratio of the medians, and return it. */
double cell_ratio(const struct figure *figure, const struct figure *peer);
/* Each of these ends a row: with a goal and its verdict, or with the two cells empty. */
void goal(bool met, const char *format, ...) __printf(2, 3);
void no_goal(void);

#endif
