/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that perfgate does with unwind data, on bytes that may be anything. */
#ifndef PERFGATE_SELFTESTS_READ_UNWIND_H
#define PERFGATE_SELFTESTS_READ_UNWIND_H

#include "elf/machine.h"
#include "unwind/cfi.h"
#include "unwind/table.h"
#include "util/diag.h"

/* As .eh_frame and as .debug_frame. Each rule must be one that the filter can carry out. */
static inline void read_frames(const void *bytes, size_t size)
{
	struct rule_ranges ranges __cleanup(rule_ranges_free) = { .set = rule_set_new() };

	for (int is_debug_frame = 0; is_debug_frame < 2; is_debug_frame++) {
		struct frame_reader reader = { .data = { .d_buf = (void *)bytes, .d_size = size },
					       .is_debug_frame = is_debug_frame };

		cfi_add_rules(&reader, &ranges, MAX_TABLE_ROWS, &(struct cfi_damage){});
	}
	rule_ranges_sort(&ranges);
	for (size_t i = 0; i < ranges.count; i++) {
		const struct rule_range *range = &ranges.items[i];
		const struct unwind_rule *rule = rule_set_at(ranges.set, range->rule);

		if (rule->kind == RULE_NONE || rule->base >= native_machine.nr_dwarf_registers ||
		    (i && range->start < range[-1].start + range[-1].size))
			abort();
	}
	rule_set_free(ranges.set);
}

/* A refusal must come with a message, and a table must be one that the filter can search. */
static inline void build_table(const struct image *image, const struct code_ranges *under)
{
	const struct code_ranges marked[NR_MARK_USES] = { *under };
	struct unwind_table table __cleanup(unwind_table_free) = {};
	struct strings messages __cleanup(strings_free) = {};
	struct rule_set *rules = rule_set_new();
	int error;

	diag_divert(&messages);
	error = unwind_table_build(&table, image, rules, marked);
	diag_divert(NULL);
	if (error ? !messages.count : !table.count || table.items[0].offset)
		abort();
	for (size_t i = 1; !error && i < table.count; i++)
		if (table.items[i].offset <= table.items[i - 1].offset ||
		    table.items[i].rule >= rule_set_count(rules))
			abort();
	rule_set_free(rules);
}

#endif
