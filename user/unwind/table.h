/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's unwind table: for each offset in its code, the rule that holds and the marks that it has. */
#ifndef PERFGATE_UNWIND_TABLE_H
#define PERFGATE_UNWIND_TABLE_H

#include "symbols/ranges.h"
#include "unwind/rules.h"

/* 64 MiB in the kernel. LLVM's library has a ninth as many. */
#define MAX_TABLE_ROWS (8 << 20)

/* Sorted, and the first is at offset 0. */
struct unwind_table {
	struct unwind_row *items;
	size_t count;
};

/* The ranges that --under and --not-under name, by MARK_FOR_* - 1. */
#define NR_MARK_USES 2

/* Marks only those of @marked that are in @image. Returns -1 after telling the user why. */
int unwind_table_build(struct unwind_table *table, const struct image *image,
		       struct rule_set *rules, const struct code_ranges marked[NR_MARK_USES]);
void unwind_table_free(struct unwind_table *table);

#endif
