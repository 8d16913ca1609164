/* SPDX-License-Identifier: GPL-2.0-only */
/* A group of probe definitions in tracefs, removed however perfgate ends. */
#ifndef PERFGATE_PROBE_TRACEFS_H
#define PERFGATE_PROBE_TRACEFS_H

#include <stdint.h>
#include <stdio.h>

#include "util/list.h"

struct tracefs;

/* The group is named after the gate. On failure the user has been told why. */
struct tracefs *tracefs_open(uint32_t gate_id);
/* Leave the last close of @fds, and so the group's removal, to the guardian, if it will outlive us. */
void tracefs_hand_to_guardian(const struct tracefs *tracefs, const struct ints *fds);
/* Remove the group, once its perf events are closed. */
void tracefs_close(struct tracefs *tracefs);

/* These three return -1 with errno set on failure. An event may have many probes. */
int tracefs_add_uprobe(struct tracefs *tracefs, const char *event, int file_fd, uint64_t offset,
		       uint64_t semaphore_offset);
/* A return probe if @instances, the most calls that it can follow at once, is not 0. */
int tracefs_add_kprobe(struct tracefs *tracefs, const char *event, const char *place,
		       int instances);
int tracefs_event_id(const struct tracefs *tracefs, const char *event);

/* A line SYSTEM:NAME for each of the kernel's events; or NULL. */
FILE *tracefs_list_events(void);

uint64_t tracefs_missed_kprobes(const struct tracefs *tracefs);

#endif
