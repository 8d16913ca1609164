/* SPDX-License-Identifier: GPL-2.0-only */
/* A running perf record. Functions that fail have told the user why. */
#ifndef PERFGATE_PERF_PERF_H
#define PERFGATE_PERF_PERF_H

#include <sys/types.h>

#include "util/child_wait.h"
#include "util/list.h"

struct perf;

/*
 * Run @argv, which writes to @path, with @output as its stdout, or -1 for ours. perf finishes its
 * file if the caller dies. Each wait for it follows @rules, and kills it on giving up.
 */
struct perf *perf_start(const struct strings *argv, const char *path, int output,
			struct wait_rules *rules);
/* Wait until its events are open, all disabled, or it has ended. */
int perf_await_start(struct perf *perf);
/* Did it end instead? The user has not been told, so the caller may free it and try again. */
bool perf_failed_to_start(const struct perf *perf);
/* If it did, pass its messages on and fail. */
int perf_check_start(struct perf *perf);
/* Kill it if it still runs. */
void perf_free(struct perf *perf);

/* Add copies of its event descriptors, for the caller to close. */
int perf_borrow_events(const struct perf *perf, struct ints *events);
/* Keep @fds open until perf has exited, whatever becomes of the caller. */
int perf_park_fds(struct perf *perf, const struct ints *fds);
int perf_enable(struct perf *perf);
pid_t perf_pid(const struct perf *perf);
void perf_signal(const struct perf *perf, int signal);

/* Send a control command, less its newline, and wait for nothing. Returns its number, from 1. */
uint64_t perf_send(struct perf *perf, const char *line);
/* -1 unless an answer is due. */
int perf_answer_fd(const struct perf *perf);
void perf_take_answers(struct perf *perf);
/* Has the answer to that command been taken? */
bool perf_has_answered(const struct perf *perf, uint64_t command);

/* Readable when perf has exited, and when it has something to say. */
int perf_exit_fd(const struct perf *perf);
int perf_message_fd(const struct perf *perf);
/* Pass its messages on to stderr, and add the files that it has finished and renamed. */
void perf_relay(struct perf *perf, struct strings *finished_files);

/* Have it finish its file, and wait for that. */
int perf_stop(struct perf *perf, struct strings *finished_files);

#endif
