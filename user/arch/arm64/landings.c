// SPDX-License-Identifier: GPL-2.0-only
/*
 * A longjmp, an unwinder and a switch of fibers have no symbols in a stripped or
 * static file, so they are found by what they do: set the stack pointer from a register
 * that is not their frame pointer, and then jump or return.
 */
#include <string.h>

#include "arch/arm64/addresses.h"
#include "arch/search.h"

/* setcontext() has the longest way from its load to its jump. */
#define MAX_LANDING_LENGTH 96
/* Larger leaf functions that save and load the stack pointer are only aligning it. */
#define MAX_SWITCH_SIZE 640
/* A longjmp restores six pairs of registers just before the stack pointer. */
#define MIN_RESTORED 6
#define MAX_LENGTH_AFTER_RESTORE 12UL
/* offsetof(ucontext_t, uc_mcontext.sp) */
#define CONTEXT_SP 432
/* Where OCaml keeps the head of its list of handlers. */
#define OCAML_HANDLER 26

static bool sets_stack_pointer_from(uint32_t word, unsigned int *source)
{
	int64_t amount;

	*source = a64_rn(word);
	return a64_rd(word) == A64_SP && a64_adds_constant(word, &amount);
}

static bool loads_stack_pointer(uint32_t word)
{
	unsigned int source;

	return sets_stack_pointer_from(word, &source) && source != A64_SP && source != A64_FP;
}

/* __builtin_eh_return() ends with add sp, sp, x4; or with x5 since gcc 14. */
static bool adds_unwound_frames(uint32_t word)
{
	return (word & 0xfffeffff) == 0x8b2463ff;
}

static bool reads_stack_pointer(uint32_t word)
{
	int64_t amount;

	return a64_adds_constant(word, &amount) && a64_rn(word) == A64_SP && a64_rd(word) < A64_FP;
}

static bool saves_context(uint32_t word, uint32_t next)
{
	struct a64_access store;

	return reads_stack_pointer(word) && a64_access(next, &store) && !store.loads &&
	       store.registers[0] == a64_rd(word) && store.offset == CONTEXT_SP;
}

/* What the function as a whole does. */
struct shape {
	bool calls;
	bool saves_stack_pointer, saves_context;
	/* As one with a variable-length array does, which also loads the stack pointer for its own ends. */
	bool restores_own_frame;
	/* Its first instruction that may not go on to the next, and its first load. */
	uint64_t first_turn, first_load;
};

static struct shape shape_of(const struct image *image, struct extent function)
{
	struct shape shape = {};
	unsigned int source;

	for (uint64_t at = function.start; at < function.end; at += A64_SIZE) {
		uint32_t word = a64_word_at(image, at);

		shape.calls |= a64_flow(word) == FLOW_CALL;
		shape.saves_stack_pointer |= reads_stack_pointer(word) && !shape.first_load;
		shape.saves_context |= saves_context(word, a64_word_at(image, at + A64_SIZE));
		shape.restores_own_frame |=
			sets_stack_pointer_from(word, &source) && source == A64_FP;
		if (!shape.first_turn && a64_flow(word) != FLOW_ON)
			shape.first_turn = at;
		if (!shape.first_load && loads_stack_pointer(word))
			shape.first_load = at;
	}
	return shape;
}

/* The return or the indirect jump that the code at @at can come to, with no call on the way. */
static bool find_end(const struct image *image, uint64_t at, uint64_t end, struct instruction *last)
{
	uint64_t furthest = 0;

	for (int i = 0; i < MAX_LANDING_LENGTH && decode(image, at, end, last); i++) {
		if (last->flow == FLOW_RETURN || (last->flow == FLOW_JUMP && !last->target))
			return true;
		if (last->flow == FLOW_CALL || last->flow == FLOW_STOP)
			break;
		if (last->target > furthest && last->target < end)
			furthest = last->target;
		/* After a jump back, go on where the loop is left. */
		at = last->flow == FLOW_JUMP ? furthest : last->next;
		if (at <= last->address)
			break;
	}
	return false;
}

static void add_landing(const struct image *image, uint64_t load, struct extent function,
			struct shape shape, struct sites *sites)
{
	uint32_t word = a64_word_at(image, load);
	bool unwinds = adds_unwound_frames(word), raises = a64_rn(word) == OCAML_HANDLER;
	bool swaps = shape.saves_stack_pointer && !unwinds && !raises;
	struct instruction last;
	uint64_t start;

	if ((shape.restores_own_frame && !unwinds) || !find_end(image, load, function.end, &last))
		return;
	if (swaps && !shape.calls && function.end - function.start <= MAX_SWITCH_SIZE) {
		sites_add(sites, image, load, PROBE_FIBER_SWITCH);
		return;
	}
	if ((swaps && last.flow == FLOW_RETURN) || !decode_can_probe(&last))
		return;
	/* A return pops nothing, so it is like a jump. */
	sites_add(sites, image, last.address, PROBE_UNWIND_JUMP);
	/* Unwinders write to the stack before they leave it. Others may seldom leave this way. */
	start = unwinds || shape.first_turn > load
			? decode_entry_point(image, function.start, function.end)
			: decode_probe_point(image, load, load + A64_SIZE);
	if (start)
		sites_add(sites, image, start, PROBE_UNWIND_START);
}

void arch_find_landings(const struct image *image, struct extent function, struct sites *sites)
{
	struct shape shape;

	if (!image_bytes(image, function.start, function.end - function.start, NULL))
		return;
	shape = shape_of(image, function);
	for (uint64_t at = function.start; at < function.end; at += A64_SIZE) {
		uint32_t word = a64_word_at(image, at);
		uint64_t target = shape.saves_context ? a64_target(word, at) : 0;

		if (loads_stack_pointer(word) || adds_unwound_frames(word))
			add_landing(image, at, function, shape, sites);
		/* glibc's swapcontext() leaves the rest to setcontext(). */
		else if (target && !extent_holds(function, target) &&
			 shape_of(image, a64_function_at(image, target)).first_load)
			sites_add(sites, image, at, PROBE_FIBER_SWITCH | PROBE_SWITCH_BY_LANDING);
	}
}

/*
 * musl's longjmp has neither a size nor unwind information, so nothing says that it is code.
 * Only a whole longjmp is believed: a row of loads, that of the stack pointer, and a jump.
 */
static struct extent bare_longjmp_at(const struct image *image, uint64_t load)
{
	struct a64_access access;
	struct instruction last;

	for (uint64_t i = 1; i <= MIN_RESTORED; i++)
		if (!a64_access(a64_word_at(image, load - i * A64_SIZE), &access) || !access.loads)
			return (struct extent){};
	if (!find_end(image, load, load + MAX_LENGTH_AFTER_RESTORE * A64_SIZE, &last))
		return (struct extent){};
	return (struct extent){ load, last.next };
}

struct search {
	const struct image *image;
	struct extents *candidates;
};

static void search_words(void *context, const uint8_t *code, uint64_t address, size_t size)
{
	struct search *search = context;
	uint32_t words[2];

	for (size_t at = -address % A64_SIZE; at + sizeof(words) <= size; at += A64_SIZE) {
		memcpy(words, code + at, sizeof(words));
		if ((loads_stack_pointer(words[0]) || adds_unwound_frames(words[0]) ||
		     (a64_rn(words[0]) == A64_SP && saves_context(words[0], words[1]))) &&
		    !arch_add_function_at(search->image, address + at, search->candidates))
			list_add(search->candidates, bare_longjmp_at(search->image, address + at));
	}
}

void arch_find_stack_loaders(const struct image *image, struct extents *candidates)
{
	struct search search = { image, candidates };

	image_walk_code(image, search_words, &search);
}
