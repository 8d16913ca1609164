/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's unwind rules by address, as gathered from its several sources. */
#ifndef PERFGATE_UNWIND_RULES_H
#define PERFGATE_UNWIND_RULES_H

#include <stdint.h>

#include "bpf/shared/unwind.h"
#include "util/list.h"

/* Each distinct rule once, for all files together. Number 0 is RULE_NONE. */
struct rule_set;

struct rule_set *rule_set_new(void);
void rule_set_free(struct rule_set *set);
/* Adds it if it is new. */
uint32_t rule_set_number(struct rule_set *set, const struct unwind_rule *rule);
size_t rule_set_count(const struct rule_set *set);
const struct unwind_rule *rule_set_at(const struct rule_set *set, size_t index);

struct rule_range {
	/* An address in the file, as nm shows them. */
	uint64_t start;
	uint32_t size;
	/* An index into the rule set. */
	uint32_t rule;
};

/* Set the first member, and zero the rest. */
struct rule_ranges {
	struct rule_set *set;
	struct rule_range *items;
	size_t count;
	/* So many at the start are in order, and do not overlap. */
	size_t nr_sorted;
};

/* In any order. Where two overlap, the one that starts first holds. */
void rule_ranges_add(struct rule_ranges *ranges, uint64_t start, uint64_t end,
		     const struct unwind_rule *rule);
/* Sort them, and cut off the overlaps. */
void rule_ranges_sort(struct rule_ranges *ranges);
/* Let @others take the place of what they overlap. Both are sorted, and stay so. */
void rule_ranges_override(struct rule_ranges *ranges, const struct rule_ranges *others);
/* In sorted ranges: the one that holds @address, or NULL. */
const struct rule_range *rule_ranges_find(const struct rule_ranges *ranges, uint64_t address);
void rule_ranges_free(struct rule_ranges *ranges);

#endif
