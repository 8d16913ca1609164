/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which binaries the kept samples may need: those that their processes map, or have inherited.
 * A recording of every CPU names the whole machine's, which are too many to copy.
 */
#ifndef PERFGATE_SIEVE_SAMPLED_H
#define PERFGATE_SIEVE_SAMPLED_H

#include "perfdata/build_ids.h"

struct process_links {
	struct process_link *items;
	size_t count;
};

/* A zeroed one is empty. */
struct sampled {
	/* From a process to a binary's number, and to its parent. */
	struct process_links mappings, forks;
	/* A bit for each process id, or NULL before the first sample. */
	uint8_t *processes;
	/* There were too many links to keep, so any binary may be needed. */
	bool overflowed;
};

void sampled_add_mapping(struct sampled *sampled, uint32_t pid, int binary);
/* It heeds only a fork. */
void sampled_add_record(struct sampled *sampled, const char *record, size_t size);
void sampled_add_process(struct sampled *sampled, uint32_t pid);
/* Set the members of @needed that have those binaries' numbers. */
void sampled_mark(struct sampled *sampled, bool needed[MAX_BUILD_IDS]);
void sampled_free(struct sampled *sampled);

#endif
