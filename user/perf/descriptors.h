/* SPDX-License-Identifier: GPL-2.0-only */
/* Reaching another process's perf events. */
#ifndef PERFGATE_PERF_DESCRIPTORS_H
#define PERFGATE_PERF_DESCRIPTORS_H

#include <sys/types.h>

#include "util/list.h"

/* There are descriptors for each thread on each CPU. Children forked earlier keep their limit. */
void descriptors_raise_limit(void);

/*
 * Add copies of the event descriptors of @pid, for the caller to close: of those in
 * @only, or of all if that is NULL. On failure the user has been told why.
 */
int descriptors_borrow_events(pid_t pid, int pidfd, const char *name, const struct ints *only,
			      struct ints *events);

/* How many mappings of events @pid has. Each keeps its event alive, as a descriptor does. */
size_t descriptors_count_mappings(pid_t pid);

#endif
