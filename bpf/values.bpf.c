// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one evaluator of --if, --label and --key. Before Linux 6.8 the verifier checks a global
 * function even if nothing calls it, so each has a way out that the settings decide.
 */
#include "values.h"

/* The tool sets the sizes of these two, and fills them before it attaches anything. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct reading);
} gate_readings SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct glob_code);
} gate_globs SEC(".maps");

/* Text is matched in aligned pieces, so that no read strays into a page that it does not reach. */
#define PIECE_SIZE 32

enum verdict {
	UNDECIDED,
	UNREADABLE,
	FAILS,
	HOLDS,
};

static __always_inline struct reading *reading_at(__u32 number)
{
	return gate_settings.has_values && number ? bpf_map_lookup_elem(&gate_readings, &number)
						  : NULL;
}

static __always_inline bool may_read(__u64 address, __u32 memory)
{
	return memory & (is_kernel_address(address) ? MEMORY_KERNEL : MEMORY_USER);
}

static __always_inline bool read_memory(void *to, __u32 size, __u64 address, __u32 memory)
{
	if (!may_read(address, memory))
		return false;
	return is_kernel_address(address) ? !bpf_probe_read_kernel(to, size, (void *)address)
					  : !bpf_probe_read_user(to, size, (void *)address);
}

/* Returns whether it could. Like the steps' sizes, this assumes a little-endian machine. */
__noinline int perfgate_take_step(const struct step *step, __u64 context, __u32 memory,
				  __u64 *number)
{
	__u64 word = 0, size, unused_bits;

	if (!gate_settings.has_values || !step || !number)
		return false;
	size = ((step->size - 1) & 7) + 1;
	unused_bits = 64 - 8 * size;
	switch (step->kind) {
	case STEP_ADD:
		*number += step->offset;
		return true;
	case STEP_ADD_WORD:
		if (bpf_probe_read_kernel(&word, sizeof(word), (void *)context + step->offset))
			return false;
		*number += word * size;
		return true;
	case STEP_LOAD:
		if (!read_memory(&word, size, *number, memory))
			return false;
		*number = word;
		return true;
	case STEP_ZERO_EXTEND:
		*number = *number << unused_bits >> unused_bits;
		return true;
	case STEP_SIGN_EXTEND:
		*number = (__s64)(*number << unused_bits) >> unused_bits;
		return true;
	case STEP_MULTIPLY:
		*number *= size;
		return true;
	default:
		*number = *number >> 32 ? *number : (__u64)(__s32)*number;
		return true;
	}
}

/* Returns whether it could. */
__noinline int perfgate_compute(const struct formula *formula, __u64 context, __u32 memory,
				__u64 *number)
{
	if (!gate_settings.has_values || !formula || !number || !context)
		return false;
	*number = formula->start;
	for (__u64 i = 0; i < MAX_STEPS && i < formula->nr_steps; i++)
		if (!perfgate_take_step(&formula->steps[i], context, memory, number))
			return false;
	return true;
}

/* What is left of a text, and the states that the rest has led to. */
struct match {
	__u64 address, length, states;
};

static __always_inline enum verdict verdict_at_end(const struct glob_code *glob, __u64 states)
{
	return states & glob->matched ? HOLDS : FAILS;
}

/* Returns an enum verdict. */
__noinline int perfgate_match_piece(const struct glob_code *glob, struct match *match, __u32 memory)
{
	__u8 piece[PIECE_SIZE] = {};
	__u64 size, states;

	if (!gate_settings.has_values || !glob || !match)
		return UNREADABLE;
	states = match->states;
	if (!match->length)
		return verdict_at_end(glob, states);
	size = PIECE_SIZE - match->address % PIECE_SIZE;
	if (!read_memory(piece, size, match->address, memory))
		return UNREADABLE;
	size = size < match->length ? size : match->length;
	for (__u64 i = 0; i < PIECE_SIZE && i < size; i++) {
		if (!piece[i])
			return verdict_at_end(glob, states);
		states = glob_advance(glob, states, piece[i]);
	}
	*match = (struct match){ match->address + size, match->length - size, states };
	/* The rest of the text may make no difference. */
	if (!states || (states & glob->matched & glob->after_star))
		return verdict_at_end(glob, states);
	return UNDECIDED;
}

static __always_inline enum verdict match_text(__u32 glob_number, struct match *match, __u32 memory)
{
	const struct glob_code *glob = bpf_map_lookup_elem(&gate_globs, &glob_number);

	/* One more for an unaligned start, and one for the end. */
	for (int i = 0; glob && i < MAX_MATCHED_TEXT / PIECE_SIZE + 2; i++) {
		enum verdict verdict = perfgate_match_piece(glob, match, memory);

		if (verdict != UNDECIDED)
			return verdict;
	}
	return UNREADABLE;
}

static __always_inline enum ordering order_of(__u64 number, __u64 operand, bool is_signed)
{
	if (number == operand)
		return ORDER_EQUAL;
	return (is_signed ? (__s64)number < (__s64)operand : number < operand) ? ORDER_LESS
									       : ORDER_GREATER;
}

/* Returns an enum verdict. */
__noinline int perfgate_compare(const struct comparison_code *code, __u64 context, __u32 memory)
{
	struct match match = { .states = 1 };
	enum ordering ordering;
	__u64 number = 0;

	if (!gate_settings.has_values || !code ||
	    !perfgate_compute(&code->value.number, context, memory, &number))
		return UNREADABLE;
	if (code->value.kind == YIELDS_TEXT) {
		enum verdict verdict = UNREADABLE;

		match.address = number;
		if (perfgate_compute(&code->value.length, context, memory, &match.length))
			verdict = match_text(code->operand, &match, memory);
		if (verdict == UNREADABLE)
			return UNREADABLE;
		ordering = verdict == HOLDS ? ORDER_EQUAL : ORDER_LESS;
	} else {
		ordering = order_of(number, code->operand, code->value.kind == YIELDS_SIGNED);
	}
	return code->accepted & ordering ? HOLDS : FAILS;
}

__noinline int perfgate_condition_holds(const struct reading *reading, __u64 context)
{
	if (!gate_settings.has_values || !reading)
		return false;
	for (__u64 i = 0; i < MAX_COMPARISONS && i < reading->nr_comparisons; i++) {
		enum verdict verdict =
			perfgate_compare(&reading->comparisons[i], context, reading->memory);

		if (verdict == HOLDS)
			continue;
		if (verdict == UNREADABLE)
			count(COUNT_UNREADABLE_CONDITIONS);
		count(COUNT_FAILED_CONDITIONS);
		return false;
	}
	return true;
}

#define for_each_reading(reading, number)                                              \
	for (int i = 0; i < MAX_READINGS_AT_PLACE && ((reading) = reading_at(number)); \
	     i++, (number) = (reading)->next)

__noinline int perfgate_choose_in(__u32 readings, __u64 context)
{
	const struct reading *reading;

	for_each_reading(reading, readings)
		if (reading->serves == READING_FOR_IN && perfgate_condition_holds(reading, context))
			return (int)readings;
	return 0;
}

/* The mask of @reading's point if that is among @points and fails its condition. */
__noinline int perfgate_failing_point(const struct reading *reading, __u64 context, __u32 points)
{
	if (!gate_settings.has_values || !reading || !(points >> reading->serves & 1) ||
	    !reading->nr_comparisons || perfgate_condition_holds(reading, context))
		return 0;
	return 1 << reading->serves;
}

__noinline int perfgate_choose_points(__u32 readings, __u64 context, __u32 points)
{
	const struct reading *reading;

	for_each_reading(reading, readings)
		points &= ~perfgate_failing_point(reading, context, points);
	return (int)points;
}

__noinline int perfgate_find_reading(__u32 readings, __u32 point)
{
	const struct reading *reading;

	for_each_reading(reading, readings)
		if (reading->serves == point)
			return (int)readings;
	return 0;
}

__noinline int perfgate_read_label(__u32 reading_number, __u64 context, struct label *label)
{
	const struct reading *reading = reading_at(reading_number);
	__u64 number = 0, length = 0;

	if (!reading || !label || reading->label.kind == YIELDS_NOTHING)
		return 0;
	if (!perfgate_compute(&reading->label.number, context, reading->memory, &number))
		goto unreadable;
	if (reading->label.kind != YIELDS_TEXT) {
		label_set_number(label, number, reading->label.kind == YIELDS_SIGNED);
		return 0;
	}
	if (!may_read(number, reading->memory) ||
	    !perfgate_compute(&reading->label.length, context, reading->memory, &length))
		goto unreadable;
	label_read_text_up_to(label, number, length, is_kernel_address(number));
	return 0;
unreadable:
	label_set_unreadable(label);
	return 0;
}

__noinline int perfgate_read_key(__u32 reading_number, __u64 context, __u64 *key)
{
	const struct reading *reading = reading_at(reading_number);

	if (reading && perfgate_compute(&reading->key.number, context, reading->memory, key))
		return true;
	count(COUNT_UNREADABLE_KEYS);
	return false;
}
