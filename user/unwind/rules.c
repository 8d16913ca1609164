// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "unwind/rules.h"

#define SLOT_BITS 17
#define NR_SLOTS (1 << SLOT_BITS)
/* It takes the place of any rule that finds the set full. */
#define UNSUPPORTED_RULE 1

_Static_assert(NR_SLOTS > MAX_RULES, "a search must end at an empty slot");

struct rule_set {
	struct unwind_rule *items;
	size_t count;
	/* An open hash table of 1 + the index, or 0. */
	uint32_t slots[NR_SLOTS];
};

/* By member: the caller has just written the first, and a wider read would wait for that. */
static uint32_t slot_of(const struct unwind_rule *rule)
{
	uint64_t first = (uint64_t)rule->return_offset << 32 | (uint32_t)rule->cfa_offset;
	uint64_t offsets, places;

	memcpy(&offsets, rule->saved_offset, sizeof(offsets));
	memcpy(&places, &rule->extra, sizeof(places));
	return (first * 0x9e3779b97f4a7c15 + offsets * 0xc2b2ae3d27d4eb4f +
		places * 0x165667b19e3779f9) >>
	       (64 - SLOT_BITS);
}

uint32_t rule_set_number(struct rule_set *set, const struct unwind_rule *rule)
{
	uint32_t slot = slot_of(rule);

	for (; set->slots[slot]; slot = (slot + 1) % NR_SLOTS)
		if (!memcmp(&set->items[set->slots[slot] - 1], rule, sizeof(*rule)))
			return set->slots[slot] - 1;
	if (set->count == MAX_RULES)
		return UNSUPPORTED_RULE;
	list_add(set, *rule);
	set->slots[slot] = set->count;
	return set->count - 1;
}

struct rule_set *rule_set_new(void)
{
	struct rule_set *set = xzalloc(sizeof(*set));
	const struct unwind_rule first[] = { { .kind = RULE_NONE }, { .kind = RULE_UNSUPPORTED } };

	for (size_t i = 0; i < ARRAY_SIZE(first); i++) {
		list_add(set, first[i]);
		set->slots[slot_of(&first[i])] = set->count;
	}
	return set;
}

void rule_set_free(struct rule_set *set)
{
	if (set)
		free(set->items);
	free(set);
}

size_t rule_set_count(const struct rule_set *set)
{
	return set->count;
}

const struct unwind_rule *rule_set_at(const struct rule_set *set, size_t index)
{
	return &set->items[index];
}

static uint64_t end_of(const struct rule_range *range)
{
	return range->start + range->size;
}

void rule_ranges_add(struct rule_ranges *ranges, uint64_t start, uint64_t end,
		     const struct unwind_rule *rule)
{
	struct rule_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
	uint32_t number;

	if (end <= start || end - start > UINT32_MAX)
		return;
	number = rule_set_number(ranges->set, rule);
	if (last && last->rule == number && end_of(last) == start &&
	    end - last->start <= UINT32_MAX) {
		last->size += end - start;
		return;
	}
	if (ranges->nr_sorted == ranges->count && (!last || end_of(last) <= start))
		ranges->nr_sorted++;
	list_add(ranges, (struct rule_range){ start, end - start, number });
}

/* Each source adds its ranges in order, and a later one adds few. So sort those, and merge. */
static void sort_by_start(struct rule_ranges *ranges)
{
	size_t early = ranges->nr_sorted, nr_late = ranges->count - early;
	struct rule_range *late __free = xzalloc(nr_late * sizeof(*late)), *items = ranges->items;

	memcpy(late, items + early, nr_late * sizeof(*late));
	sort_by_key(late, nr_late, sizeof(*late));
	for (size_t to = ranges->count; nr_late;)
		items[--to] = early && items[early - 1].start > late[nr_late - 1].start
				      ? items[--early]
				      : late[--nr_late];
}

void rule_ranges_sort(struct rule_ranges *ranges)
{
	uint64_t covered = 0;
	size_t kept = 0;

	if (ranges->nr_sorted == ranges->count)
		return;
	sort_by_start(ranges);
	for (size_t i = 0; i < ranges->count; i++) {
		struct rule_range range = ranges->items[i];
		uint64_t start = MAX(range.start, covered), end = end_of(&range);

		if (start >= end)
			continue;
		ranges->items[kept++] = (struct rule_range){ start, end - start, range.rule };
		covered = end;
	}
	ranges->count = kept;
	ranges->nr_sorted = kept;
}

void rule_ranges_override(struct rule_ranges *ranges, const struct rule_ranges *others)
{
	struct rule_ranges result = { .set = ranges->set };
	uint64_t covered = 0;
	size_t next = 0;

	if (!others->count)
		return;
	for (size_t i = 0; i < ranges->count; i++) {
		const struct rule_range *range = &ranges->items[i];

		for (covered = MAX(covered, range->start); covered < end_of(range);) {
			const struct rule_range *other =
				next < others->count ? &others->items[next] : NULL;
			bool overrides = other && other->start <= covered;
			uint64_t end =
				overrides ? end_of(other)
					  : MIN(end_of(range), other ? other->start : UINT64_MAX);

			if (end > covered)
				list_add(&result,
					 (struct rule_range){ covered, end - covered,
							      (overrides ? other : range)->rule });
			covered = MAX(covered, end);
			next += overrides;
		}
	}
	free(ranges->items);
	result.nr_sorted = result.count;
	*ranges = result;
}

static int compare_address(const void *key, const void *element)
{
	const struct rule_range *range = element;
	uint64_t address = *(const uint64_t *)key;

	return (address >= end_of(range)) - (address < range->start);
}

const struct rule_range *rule_ranges_find(const struct rule_ranges *ranges, uint64_t address)
{
	if (!ranges->count)
		return NULL;
	return bsearch(&address, ranges->items, ranges->count, sizeof(*ranges->items),
		       compare_address);
}

void rule_ranges_free(struct rule_ranges *ranges)
{
	free(ranges->items);
	*ranges = (struct rule_ranges){ .set = ranges->set };
}
