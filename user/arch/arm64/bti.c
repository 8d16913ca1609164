// SPDX-License-Identifier: GPL-2.0-only
/*
 * An indirect jump or call leaves a mark in the processor, which the next instruction clears. In a
 * page that BTI guards, that instruction must be a landing pad. The kernel keeps the mark when it
 * simulates a probed jump or return. So if a function with no pad comes to a probed ret by probed
 * instructions alone, the mark is still there in its caller, and a guarded caller dies of SIGILL.
 */
#include <asm/hwcap.h>
#include <string.h>
#include <sys/auxv.h>

#include "arch/arm64/addresses.h"
#include "arch/probe.h"

#define MAX_SWITCH_LENGTH 8UL

/* From cmp INDEX, LAST; b.hi DEFAULT, if that comes just before the table's @load. */
static uint64_t nr_cases(const struct image *image, uint64_t load)
{
	unsigned int index = a64_rm(a64_word_at(image, load));

	for (uint64_t at = load - A64_SIZE; at > load - MAX_SWITCH_LENGTH * A64_SIZE;
	     at -= A64_SIZE) {
		uint32_t word = a64_word_at(image, at), before = a64_word_at(image, at - A64_SIZE);

		if ((word & 0xff00001f) == 0x54000008 && (before & 0x7fc0001f) == 0x7100001f &&
		    a64_rn(before) == index)
			return a64_bits(before, 10, 12) + 1;
		if (a64_flow(word) != FLOW_ON || a64_writes(word, index))
			break;
	}
	return UINT64_MAX;
}

/* A table of unknown length is read until an entry leads out of the function. */
static bool table_holds(const struct image *image, struct extent function, uint64_t load,
			uint64_t label, uint64_t wanted)
{
	uint32_t word = load ? a64_word_at(image, load) : 0;
	uint64_t table = a64_is_load_or_store(word) ? a64_address_in(image, load, a64_rn(word)) : 0;
	unsigned int size = 1 << a64_bits(word, 30, 2);
	/* Short entries count instructions. Some compilers give them a sign, and some do not. */
	uint64_t scale = size < sizeof(uint32_t) ? A64_SIZE : 1;
	const void *bytes;

	if (!table || size > sizeof(uint32_t))
		return true;
	for (uint64_t i = 0, count = nr_cases(image, load);
	     i < count && (bytes = image_bytes(image, table + i * size, size, NULL)); i++) {
		uint64_t entry = 0, ahead, behind;

		memcpy(&entry, bytes, size);
		ahead = label + entry * scale;
		behind = ahead - (scale << 8 * size);
		if (ahead == wanted || behind == wanted)
			return true;
		if (!extent_holds(function, ahead) && !extent_holds(function, behind))
			break;
	}
	return false;
}

static bool may_be_case(const struct image *image, struct extent function, uint64_t address)
{
	for (uint64_t at = function.start; at < function.end; at += A64_SIZE) {
		uint32_t word = a64_word_at(image, at);
		uint64_t sum, label;

		if (!a64_is_indirect(word) || a64_flow(word) != FLOW_JUMP ||
		    image_frame_at(image, at) == FRAME_IN_USE)
			continue;
		sum = a64_writer(image, at, a64_rn(word));
		word = sum ? a64_word_at(image, sum) : 0;
		if (!a64_adds_registers(word))
			continue;
		label = a64_address_in(image, sum, a64_rn(word));
		if (!extent_holds(function, label) ||
		    table_holds(image, function, a64_writer(image, sum, a64_rm(word)), label,
				address))
			return true;
	}
	return false;
}

bool arch_probe_may_break_guard(const struct image *image, uint64_t address)
{
	struct extent function = a64_function_at(image, address);
	uint32_t word = a64_word_at(image, address), first = a64_word_at(image, function.start);

	if (a64_flow(word) != FLOW_RETURN || !(getauxval(AT_HWCAP2) & HWCAP2_BTI) ||
	    image_guards_branches(image))
		return false;
	/* The entry may have a probe too, if only another tracer's. */
	if (a64_is_simulated(first) &&
	    (address <= function.start + A64_SIZE || address == a64_target(first, function.start)))
		return true;
	return may_be_case(image, function, address);
}
