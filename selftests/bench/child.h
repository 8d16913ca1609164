/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Running commands and talking to them. A command is split at its spaces. Whatever goes wrong
 * ends the benchmark, and selftests/bench/run then shows the commands' messages.
 */
#ifndef PERFGATE_BENCH_CHILD_H
#define PERFGATE_BENCH_CHILD_H

#include "util/process.h"

struct child {
	pid_t pid;
	FILE *in, *out;
	char *command, *line;
	size_t line_size;
};

struct child *spawn(const char *format, ...) __printf(1, 2);
/* The same, but wait for the line "ready". */
struct child *start(const char *format, ...) __printf(1, 2);
/* Its next line, which lasts until the one after; NULL at the end. */
const char *next_line(struct child *child);
/* Send a line, and return the answer. */
const char *ask(struct child *child, const char *format, ...) __printf(2, 3);
void close_input(struct child *child);
/* Close its input, wait for it to succeed, and free it. */
void finish(struct child *child);

double ms_since(uint64_t start_ns);

#endif
