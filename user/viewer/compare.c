// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "viewer/compare.h"
#include "viewer/script.h"

/* A function with a callee that has this share of what it adds only passes the cost on. */
#define PASSED_ON 0.9
/* Functions that add this share of another's cost are taken to be on its path. */
#define TIED 0.9

struct call {
	int caller, callee;
};

struct walker {
	struct comparison *comparison;
	/* Globs for the gated functions. */
	struct strings gated;
	/* Of struct call, with what each adds in the same order. */
	struct keys calls;
	struct {
		double *items;
		size_t count;
	} added;
	size_t stacks;
};

/* @triggers is as in "--in libc.so.6:read --label arg0 --under ns::parse". */
static void add_gated(struct strings *gated, const char *triggers)
{
	char *words __free = xstrdup(triggers ?: ""), *rest = words;
	bool names_function = false;

	for (const char *word; (word = strsep(&rest, " "));) {
		const char *colon = strchr(word, ':');

		if (names_function)
			strings_add(gated, colon && colon[1] != ':' ? colon + 1 : word);
		names_function = !strcmp(word, "--in") || !strcmp(word, "--under");
	}
}

static int function_of(struct walker *walker, const char *frame)
{
	struct comparison *comparison = walker->comparison;
	uint32_t number = keys_number(&comparison->frames, frame, strlen(frame));
	struct compared function = { .frame = comparison->frames.items[number].bytes,
				     .depth = SIZE_MAX };

	if (number < comparison->functions.count)
		return (int)number;
	for (size_t i = 0; i < walker->gated.count; i++)
		function.gated |= !fnmatch(walker->gated.items[i], frame + 1, 0);
	list_add(&comparison->functions, function);
	return (int)number;
}

/* From the innermost function to the outermost gated one, or if there is none to the thread's. */
static void read_stack(struct walker *walker, const struct profile *profile, int32_t leaf,
		       struct ints *stack)
{
	size_t gated = 0;

	for (const struct profile_node *node = profile->nodes.items[leaf].bytes;
	     node->parent != NO_PARENT; node = profile->nodes.items[node->parent].bytes) {
		int function = function_of(walker, profile->frames.items[node->frame].bytes);

		list_add(stack, function);
		if (walker->comparison->functions.items[function].gated)
			gated = stack->count;
	}
	stack->count = gated ?: stack->count;
}

static void add_call(struct walker *walker, struct call call, double added)
{
	uint32_t number = keys_number(&walker->calls, &call, sizeof(call));

	if (number == walker->added.count)
		list_add(&walker->added, 0);
	walker->added.items[number] += added;
}

static void add_cost(struct cost *sum, const struct cost *cost)
{
	sum->total += cost->total;
	sum->squares += cost->squares;
	sum->samples += cost->samples;
}

/* The scheduler's frames end every blocked stack, so its cost goes to the user code above them. */
static int owner_of(const struct compared *functions, const struct ints *stack, int measure)
{
	for (size_t i = 0; measure == BLOCKED && i < stack->count; i++)
		if (*functions[stack->items[i]].frame == FRAME_USER)
			return stack->items[i];
	return stack->items[0];
}

static void add_stack(struct walker *walker, int side, int measure, int32_t leaf,
		      const struct cost *cost)
{
	struct comparison *comparison = walker->comparison;
	double each = cost->total / (double)comparison->sides[side].divisor;
	struct ints stack __cleanup(ints_free) = {};
	struct compared *functions;

	add_cost(&comparison->all.costs[side][measure], cost);
	read_stack(walker, comparison->sides[side].profile, leaf, &stack);
	if (!stack.count)
		return;
	functions = comparison->functions.items;
	functions[owner_of(functions, &stack, measure)].costs[side][measure].self += cost->total;
	walker->stacks++;
	for (size_t i = 0; i < stack.count; i++) {
		int number = stack.items[i];

		functions[number].depth = MIN(functions[number].depth, stack.count - 1 - i);
		/* Its innermost frame counts, or a cycle would pass its cost round for ever. */
		if (functions[number].last_stack == walker->stacks)
			continue;
		functions[number].last_stack = walker->stacks;
		add_cost(&functions[number].costs[side][measure], cost);
		if (i)
			add_call(walker, (struct call){ number, stack.items[i - 1] },
				 side == AFTER ? each : -each);
	}
}

static void add_measure(struct walker *walker, int side, int measure)
{
	const struct profile *profile = walker->comparison->sides[side].profile;
	int event = measure == BLOCKED ? EVENT_BLOCKED : walker->comparison->sides[side].event;
	struct cost *costs __free = xzalloc((profile->nodes.count + 1) * sizeof(*costs));

	for (size_t i = 0; i < profile->cells.count; i++) {
		const struct profile_cell *cell = profile->cells.items[i].bytes;
		const struct cost cost = { .total = (double)profile->cells.items[i].value,
					   .squares = profile->spreads.items[i].squares,
					   .samples = profile->spreads.items[i].samples };

		if (cell->event == event)
			add_cost(&costs[cell->node], &cost);
	}
	for (size_t i = 0; i < profile->nodes.count; i++)
		if (costs[i].samples)
			add_stack(walker, side, measure, (int32_t)i, &costs[i]);
}

/* To have no sample of a function is no proof that it never ran, so that counts as one. */
static double squares_of(const struct comparison *comparison, const struct compared *function,
			 int side, int measure)
{
	const struct cost *all = &comparison->all.costs[side][measure];
	double mean;

	if (function->costs[side][measure].samples || !function->costs[!side][measure].samples)
		return function->costs[side][measure].squares;
	if (!all->samples)
		all = &comparison->all.costs[!side][measure];
	mean = all->total / (double)all->samples;
	return mean * mean;
}

static void subtract(const struct comparison *comparison, struct compared *function)
{
	for (int side = 0; side < NR_SIDES; side++) {
		const struct cost *costs = function->costs[side];
		double divisor = (double)comparison->sides[side].divisor;
		double each = (costs[SAMPLED].total + costs[BLOCKED].total) / divisor;

		function->added += side == AFTER ? each : -each;
		for (int measure = 0; measure < NR_MEASURES; measure++)
			function->variance += squares_of(comparison, function, side, measure) /
					      (divisor * divisor);
	}
}

static void mark_on_side(struct walker *walker, int side)
{
	const struct keys *frames = &walker->comparison->sides[side].profile->frames;

	for (size_t i = 0; i < frames->count; i++) {
		int function = function_of(walker, frames->items[i].bytes);

		walker->comparison->functions.items[function].on_side[side] = true;
	}
}

static bool is_on_both_sides(const struct compared *function)
{
	return function->gated || (function->on_side[BEFORE] && function->on_side[AFTER]);
}

static void mark_passing_on(const struct walker *walker)
{
	struct compared *functions = walker->comparison->functions.items;

	for (size_t i = 0; i < walker->added.count; i++) {
		const struct call *call = walker->calls.items[i].bytes;
		struct compared *caller = &functions[call->caller];

		/* What the kernel does for a function is that function's doing. */
		if (*caller->frame == FRAME_USER && *functions[call->callee].frame == FRAME_KERNEL)
			continue;
		caller->passes_on |= caller->added && is_on_both_sides(caller) &&
				     walker->added.items[i] / caller->added >= PASSED_ON;
	}
}

static int greatest_first(const void *first, const void *second)
{
	const struct compared *a = first, *b = second;

	if (fabs(a->added) != fabs(b->added))
		return fabs(a->added) > fabs(b->added) ? -1 : 1;
	return strcmp(a->frame, b->frame);
}

static int outermost_first(const void *first, const void *second)
{
	const struct compared *a = first, *b = second;

	return (a->depth > b->depth) - (a->depth < b->depth) ?: greatest_first(a, b);
}

static void rank(struct comparison *comparison)
{
	struct compared *functions = comparison->functions.items;
	size_t count = 0;

	for (size_t i = 0; i < comparison->functions.count; i++)
		if (functions[i].added && !functions[i].passes_on)
			functions[count++] = functions[i];
	comparison->functions.count = count;
	if (count)
		qsort(functions, count, sizeof(*functions), greatest_first);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count &&
		       fabs(functions[end].added) >= TIED * fabs(functions[first].added))
			end++;
		qsort(functions + first, end - first, sizeof(*functions), outermost_first);
	}
}

void comparison_make(struct comparison *comparison)
{
	struct walker walker = { .comparison = comparison };

	for (int side = 0; side < NR_SIDES; side++)
		add_gated(&walker.gated, comparison->sides[side].triggers);
	for (int side = 0; side < NR_SIDES; side++)
		for (int measure = 0; measure < NR_MEASURES; measure++)
			if (comparison->measures[measure])
				add_measure(&walker, side, measure);
	for (int side = 0; side < NR_SIDES; side++)
		mark_on_side(&walker, side);
	subtract(comparison, &comparison->all);
	for (size_t i = 0; i < comparison->functions.count; i++)
		subtract(comparison, &comparison->functions.items[i]);
	mark_passing_on(&walker);
	rank(comparison);
	strings_free(&walker.gated);
	keys_free(&walker.calls);
	free(walker.added.items);
}

void comparison_free(struct comparison *comparison)
{
	free(comparison->functions.items);
	keys_free(&comparison->frames);
}
