// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "unwind/jit_code.h"

/* Ranges that overlap are equal. */
static int compare_ranges(const void *first, const void *second)
{
	const struct jit_range *a = first, *b = second;

	return (a->start >= b->end) - (a->end <= b->start);
}

static int compare_starts(const void *first, const void *second)
{
	const struct jit_range *a = first, *b = second;

	return (a->start > b->start) - (a->start < b->start);
}

static struct jit_range *find_overlap(const struct jit_code *code, uint64_t start, uint64_t end)
{
	struct jit_range **found = tfind(&(struct jit_range){ .start = start, .end = end },
					 &code->ranges, compare_ranges);

	return found ? *found : NULL;
}

static void note_change(struct jit_code *code, const struct jit_range *range)
{
	list_add(&code->changed, (struct jit_range){ .start = range->start / JIT_PAGE_SIZE,
						     .end = (range->end - 1) / JIT_PAGE_SIZE + 1 });
}

/* Returns a bit for each mark that was evicted. */
static unsigned int evict(struct jit_code *code, uint64_t start, uint64_t end)
{
	unsigned int marks = 0;
	struct jit_range *old;

	while ((old = find_overlap(code, start, end))) {
		marks |= 1U << old->mark;
		note_change(code, old);
		tdelete(old, &code->ranges, compare_ranges);
		free(old);
		code->count--;
	}
	return marks;
}

void jit_code_add(struct jit_code *code, struct jit_range range)
{
	struct jit_range *added = xzalloc(sizeof(*added));

	*added = range;
	if (evict(code, range.start, range.end) & ~(1U << range.mark))
		code->was_reused = true;
	note_change(code, added);
	if (tsearch(added, &code->ranges, compare_ranges))
		code->count++;
	else
		free(added);
}

static void add_node(const void *node, VISIT visit, void *code)
{
	if (visit == postorder || visit == leaf)
		jit_code_add(code, **(struct jit_range *const *)node);
}

void jit_code_add_all(struct jit_code *code, const struct jit_code *from)
{
	twalk_r(from->ranges, add_node, code);
}

void jit_code_clear(struct jit_code *code)
{
	evict(code, 0, UINT64_MAX);
}

static void paint_range(struct jit_page *page, uint64_t start, uint64_t end,
			const struct jit_range *range)
{
	for (uint64_t at = MAX(start, range->start); at < MIN(end, range->end); at++) {
		page->marks[at % JIT_PAGE_SIZE / 4] |= range->mark << at % 4 * 2;
		page->is_stub[at % JIT_PAGE_SIZE / 8] |= range->is_stub << at % 8;
	}
}

/* Returns whether anything is listed in page @number. */
static bool paint_page(const struct jit_code *code, uint64_t number, struct jit_page *page)
{
	uint64_t start = number * JIT_PAGE_SIZE, at = start;
	uint64_t end = start + MIN(JIT_PAGE_SIZE, UINT64_MAX - start);

	while (at < end) {
		const struct jit_range *range = find_overlap(code, at, end), *earlier;

		if (!range)
			break;
		while (range->start > at && (earlier = find_overlap(code, at, range->start)))
			range = earlier;
		paint_range(page, at, end, range);
		at = range->end;
	}
	return at != start;
}

void jit_code_flush(struct jit_code *code, jit_page_writer *write_page, void *context)
{
	uint64_t number = 0;

	if (!code->changed.count)
		return;
	qsort(code->changed.items, code->changed.count, sizeof(struct jit_range), compare_starts);
	for (size_t i = 0; i < code->changed.count; i++) {
		const struct jit_range *pages = &code->changed.items[i];

		for (number = MAX(number, pages->start); number < pages->end; number++) {
			struct jit_page page = {};

			write_page(context, number, paint_page(code, number, &page) ? &page : NULL);
		}
	}
	code->changed.count = 0;
}

void jit_code_free(struct jit_code *code)
{
	tdestroy(code->ranges, free);
	free(code->changed.items);
	*code = (struct jit_code){};
}
