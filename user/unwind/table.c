// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "arch/stack.h"
#include "unwind/cfi.h"
#include "unwind/gaps.h"
#include "unwind/go.h"
#include "unwind/lagging.h"
#include "unwind/table.h"
#include "util/diag.h"

#define NR_MARK_BITS 8

/* Where a range with one mark begins or ends. */
struct edge {
	uint64_t address;
	unsigned int bit;
	int change;
};

/* Reads a file's rules and marks at rising addresses. */
struct sweep {
	struct rule_ranges rules;
	size_t next_rule;
	struct {
		struct edge *items;
		size_t count;
	} edges;
	size_t next_edge;
	/* How many ranges give each mark at present. */
	int depths[NR_MARK_BITS];
	uint16_t marks, padding_rule;
};

static int refuse_size(const struct image *image)
{
	return fail("the unwind table of %s would have more than the limit of %d rows\n"
		    "  use --in, which walks no stack",
		    image_name(image), MAX_TABLE_ROWS);
}

static int add_frame_section(const struct image *image, bool is_debug_frame,
			     struct rule_ranges *ranges, struct extents *lagging)
{
	const char *name = is_debug_frame ? ".debug_frame" : ".eh_frame";
	struct cfi_damage damage = { .lagging = lagging };
	struct frame_reader reader;
	int found = frame_reader_open(&reader, image_elf(image), is_debug_frame);

	if (found < 0 || (found && cfi_add_rules(&reader, ranges, MAX_TABLE_ROWS, &damage)))
		return fail("the unwind data of %s is malformed, at byte %" PRIu64 " of %s\n"
			    "  rebuild or reinstall the file, or use --in, which walks no stack",
			    image_name(image), (uint64_t)reader.offset, name);
	if (ranges->count > MAX_TABLE_ROWS)
		return refuse_size(image);
	if (damage.entries)
		diag_warn(
			"the unwind data of %s is malformed for %zu of its functions, the first at 0x%" PRIx64
			"\n  samples under them may be undecided; rebuild or reinstall the file",
			image_name(image), damage.entries, damage.address);
	return 0;
}

static int gather_rules(const struct image *image, struct rule_ranges *ranges)
{
	const struct image *debuginfo = image_debuginfo(image);
	struct extent signal_return = stack_signal_return(image);
	struct extents lagging __cleanup(extents_free) = {};

	/* The filter could read that code itself, but only once the process has run it. */
	rule_ranges_add(ranges, signal_return.start, signal_return.end,
			&(struct unwind_rule){ .kind = RULE_SIGNAL });
	if (go_add_rules(image, ranges) || add_frame_section(image, false, ranges, &lagging))
		return -1;
	/* Go's own has nothing on its switches of stack. */
	if (!image_is_go(image) && add_frame_section(debuginfo ?: image, true, ranges, &lagging))
		return -1;
	rule_ranges_sort(ranges);
	list_sort_by_key(&lagging);
	lagging_mend_rules(image, &lagging, ranges);
	gaps_add_rules(image, ranges);
	return 0;
}

static void gather_edges(struct sweep *sweep, const struct image *image,
			 const struct code_ranges marked[NR_MARK_USES])
{
	for (unsigned int use = 0; use < NR_MARK_USES; use++) {
		for (size_t i = 0; i < marked[use].count; i++) {
			const struct code_range *range = &marked[use].items[i];

			if (range->image != image || range->start >= range->end)
				continue;
			list_add(&sweep->edges,
				 (struct edge){ range->start, range->mark + use, 1 });
			list_add(&sweep->edges, (struct edge){ range->end, range->mark + use, -1 });
		}
	}
	list_sort_by_key(&sweep->edges);
}

/* Sets sweep->marks for @address, and returns where they may change next. */
static uint64_t sweep_marks(struct sweep *sweep, uint64_t address)
{
	for (; sweep->next_edge < sweep->edges.count; sweep->next_edge++) {
		const struct edge *edge = &sweep->edges.items[sweep->next_edge];

		if (edge->address > address)
			return edge->address;
		sweep->depths[edge->bit] += edge->change;
		sweep->marks &= ~(1U << edge->bit);
		sweep->marks |= (sweep->depths[edge->bit] > 0) << edge->bit;
	}
	return UINT64_MAX;
}

/* The same for *@rule. */
static uint64_t sweep_rules(struct sweep *sweep, uint64_t address, uint16_t *rule)
{
	uint64_t gap_start = 0;

	*rule = 0;
	for (; sweep->next_rule < sweep->rules.count; sweep->next_rule++) {
		const struct rule_range *range = &sweep->rules.items[sweep->next_rule];

		if (address < range->start) {
			if (gap_start == address && range->start - address < FUNCTION_ALIGNMENT &&
			    range->start % FUNCTION_ALIGNMENT == 0)
				*rule = sweep->padding_rule;
			return range->start;
		}
		gap_start = range->start + range->size;
		if (address < gap_start) {
			*rule = range->rule;
			return gap_start;
		}
	}
	return UINT64_MAX;
}

static void add_row(struct unwind_table *table, uint64_t offset, uint16_t rule, uint16_t marks)
{
	struct unwind_row row = { .offset = offset, .rule = rule, .marks = marks };
	struct unwind_row *last = table->count ? &table->items[table->count - 1] : NULL;

	if (last && last->offset >= offset)
		last->child = row.child;
	else if (!last || last->child != row.child)
		list_add(table, row);
}

static void add_segment(struct unwind_table *table, struct sweep *sweep, const GElf_Phdr *segment)
{
	uint64_t end = segment->p_vaddr + segment->p_filesz;

	for (uint64_t address = segment->p_vaddr, next; address < end; address = next) {
		uint64_t marks_change = sweep_marks(sweep, address);
		uint16_t rule;

		next = sweep_rules(sweep, address, &rule);
		next = MIN(next, marks_change);
		add_row(table, segment->p_offset + address - segment->p_vaddr, rule, sweep->marks);
	}
	add_row(table, segment->p_offset + segment->p_filesz, 0, 0);
}

static int add_segments(struct unwind_table *table, struct sweep *sweep, const struct image *image)
{
	uint64_t last_address = 0;
	GElf_Phdr segment;

	add_row(table, 0, 0, 0);
	for (int i = 0; gelf_getphdr(image_elf(image), i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		if (segment.p_offset >= UINT32_MAX ||
		    segment.p_filesz >= UINT32_MAX - segment.p_offset)
			return fail(
				"%s has code beyond its first 4 GiB, which no unwind table can describe\n"
				"  use --in, which walks no stack",
				image_name(image));
		if (segment.p_offset < table->items[table->count - 1].offset ||
		    segment.p_vaddr < last_address)
			return fail("the code segments of %s overlap or are out of order\n"
				    "  use --in, which walks no stack",
				    image_name(image));
		add_segment(table, sweep, &segment);
		last_address = segment.p_vaddr + segment.p_filesz;
	}
	return table->count > MAX_TABLE_ROWS ? refuse_size(image) : 0;
}

int unwind_table_build(struct unwind_table *table, const struct image *image,
		       struct rule_set *rules, const struct code_ranges marked[NR_MARK_USES])
{
	struct sweep sweep = {
		.rules.set = rules,
		.padding_rule =
			rule_set_number(rules, &(struct unwind_rule){ .kind = RULE_PADDING }),
	};
	int error;

	gather_edges(&sweep, image, marked);
	error = gather_rules(image, &sweep.rules) ?: add_segments(table, &sweep, image);
	rule_ranges_free(&sweep.rules);
	free(sweep.edges.items);
	image_release_pages(image);
	return error;
}

void unwind_table_free(struct unwind_table *table)
{
	free(table->items);
	*table = (struct unwind_table){};
}
