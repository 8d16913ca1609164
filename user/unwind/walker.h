/* SPDX-License-Identifier: GPL-2.0-only */
/* The tool's side of --under: it finds the named code, and gives the filter the tables that it needs. */
#ifndef PERFGATE_UNWIND_WALKER_H
#define PERFGATE_UNWIND_WALKER_H

#include "gate/gate.h"
#include "symbols/ranges.h"
#include "unwind/predicates.h"

struct walker;

/*
 * Find the names, with no effect on the system; but take @timed for those of --under, unless it is
 * NULL. The arguments must outlive the result. Functions that fail have told the user why.
 */
struct walker *walker_plan(const struct predicates *predicates, const struct code_ranges *timed,
			   struct image_set *images, const struct target *target);
/* What --dry-run prints. */
void walker_describe(const struct walker *walker, FILE *out);
/* Before and after the gate is loaded. */
void walker_configure(struct walker *walker, struct gate *gate);
int walker_start(struct walker *walker);
/* Those of the target's files, once. Before walker_configure(), they are only checked and counted. */
int walker_make_tables(struct walker *walker);
/* Once the target's processes are known, and before they are sampled. */
void walker_follow(struct walker *walker, const struct target *target);

/* Readable when the filter has met code that it has no table for. */
int walker_request_fd(const struct walker *walker);
/* Answer those requests. Returns when to call it again at the latest. */
uint64_t walker_serve(struct walker *walker);

/* At the end: warn of names that were never found, and add @lines for the account. */
void walker_conclude(struct walker *walker, struct strings *lines);
/* How many walks have ended in each way. */
void walker_count(const struct walker *walker, uint64_t outcomes[NR_WALK_OUTCOMES]);
/* The names of the files that were not known at the start. */
const struct strings *walker_late_files(const struct walker *walker);
void walker_free(struct walker *walker);

#endif
