/* SPDX-License-Identifier: GPL-2.0-only */
/* A running perf record. Functions that fail have told the user why. */
#ifndef PERFGATE_PERF_PERF_H
#define PERFGATE_PERF_PERF_H

#include <sys/types.h>

#include "util/list.h"

struct perf;

/* Run @argv, with @output as its stdout, or -1 for ours. perf finishes its file if the caller dies. */
struct perf *perf_start(const struct strings *argv, int output);
/* Wait until its events are open, all disabled, or it has ended. Fails in silence once @cancel_fd is readable. */
int perf_await_start(struct perf *perf, int cancel_fd);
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
/* False if it has ended, or once @cancel_fd is readable. */
bool perf_ping(struct perf *perf, int cancel_fd);
pid_t perf_pid(const struct perf *perf);
void perf_signal(const struct perf *perf, int signal);

/* Send a control command, less its newline, and wait for nothing. */
void perf_send(struct perf *perf, const char *line);
int perf_answer_fd(const struct perf *perf);
/* Take one acknowledgement, if it has come. */
bool perf_take_answer(struct perf *perf);

/* Readable when perf has exited, and when it has something to say. */
int perf_exit_fd(const struct perf *perf);
int perf_message_fd(const struct perf *perf);
/* Pass its messages on to stderr, and add the files that it has finished and renamed. */
void perf_relay(struct perf *perf, struct strings *finished_files);

/* Have it finish its file, and wait for that. */
int perf_stop(struct perf *perf, struct strings *finished_files);

#endif
