/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding, running and looking into other processes. */
#ifndef PERFGATE_UTIL_PROCESS_H
#define PERFGATE_UTIL_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

#include "util/list.h"

/* The file that execvp() would run, to be freed; or NULL with errno set. */
char *process_find_program(const char *name);

/* Run @argv and return its stdout and stderr together, to be freed; or NULL with errno set. */
char *process_capture(char *const argv[]);

/* Add the numbers that name entries of /proc/@pid/@directory. Returns 0 or -errno. */
int process_list(pid_t pid, const char *directory, struct ints *numbers);

int process_list_all(struct ints *pids);

/* The value of @key in /proc/@tid/status, to be freed; NULL if there is no such task. */
char *process_status(pid_t tid, const char *key);

/* Is the task gone, or a zombie? */
bool process_has_ended(pid_t tid);

uint64_t monotonic_ns(void);

#endif
