/* SPDX-License-Identifier: GPL-2.0-only */
/* A group of probe definitions in tracefs, removed however perfgate ends. */
#ifndef PERFGATE_PROBE_TRACEFS_H
#define PERFGATE_PROBE_TRACEFS_H

#include <stdint.h>
#include <stdio.h>

#include "util/list.h"

struct tracefs;

struct tracefs *tracefs_new(void);
/* Remove the group, once its perf events are closed. */
void tracefs_free(struct tracefs *tracefs);

/* Create the group, named after the gate, unless it exists. On failure the user has been told why. */
int tracefs_open(struct tracefs *tracefs, uint32_t gate_id);
/*
 * The guardian is a process that removes the group after perfgate has ended. Give it the last
 * reference to @fds, so that it and not perfgate waits for the kernel to take the probes out.
 */
void tracefs_hand_to_guardian(struct tracefs *tracefs, const struct ints *fds);

/* These five return -1 with errno set on failure. A set is an event with many uprobes. */
int tracefs_add_uprobe(struct tracefs *tracefs, unsigned int set, int file_fd, uint64_t offset,
		       uint64_t semaphore_offset);
/* A return probe if @instances, the most calls that it can follow at once, is not 0. */
int tracefs_add_kprobe(struct tracefs *tracefs, const char *event, const char *place,
		       int instances);
int tracefs_event_id(const struct tracefs *tracefs, const char *event);
int tracefs_set_id(const struct tracefs *tracefs, unsigned int set);
/* Call it once each set has a perf event. A set whose last one is closed can then get no other. */
int tracefs_seal(const struct tracefs *tracefs);

/* A line SYSTEM:NAME for each of the kernel's events; or NULL. */
FILE *tracefs_list_events(void);

uint64_t tracefs_missed_kprobes(const struct tracefs *tracefs);

#endif
