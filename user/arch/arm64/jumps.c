// SPDX-License-Identifier: GPL-2.0-only
/* Compilers keep the few instructions of a switch together, so nothing need be tracked. */
#include <string.h>

#include "arch/arm64/addresses.h"
#include "arch/jumps.h"

#define MAX_EPILOGUE_LENGTH 16

struct jump_tracker {
	struct extent extent;
};

struct jump_tracker *jump_tracker_new(const struct image *image __maybe_unused,
				      struct extent extent)
{
	struct jump_tracker *tracker = xzalloc(sizeof(*tracker));

	tracker->extent = extent;
	return tracker;
}

void jump_tracker_step(struct jump_tracker *tracker __maybe_unused,
		       const struct instruction *insn __maybe_unused)
{
}

/* @address is one term of a target: a label, or a table of distances from the table's start. */
static bool leads_to_label(const struct image *image, struct extent code, uint64_t address)
{
	const void *entry = image_bytes(image, address, sizeof(int32_t), NULL);
	int32_t distance = 0;

	if (address && entry && !extent_holds(code, address))
		memcpy(&distance, entry, sizeof(distance));
	return extent_holds(code, address + distance) && address + distance != code.start;
}

/* adr LABEL; add LABEL, ENTRY, lsl 2; br. No compiler puts such a case in another part. */
bool jump_tracker_is_local(struct jump_tracker *tracker, const struct instruction *jump,
			   struct addresses *cold_cases __maybe_unused)
{
	const struct image *image = jump->image;
	uint64_t sum = a64_writer(image, jump->address, a64_rn(a64(jump)));
	uint32_t word = sum ? a64_word_at(image, sum) : 0;

	if (a64_is_adr(word))
		return extent_holds(tracker->extent, a64_relative_address(word, sum));
	return a64_adds_registers(word) &&
	       (leads_to_label(image, tracker->extent, a64_address_in(image, sum, a64_rn(word))) ||
		leads_to_label(image, tracker->extent, a64_address_in(image, sum, a64_rm(word))));
}

bool jump_is_marked_as_switch(const struct instruction *jump __maybe_unused)
{
	return false;
}

bool jump_is_disguised(const struct instruction *insn __maybe_unused,
		       struct extent extent __maybe_unused)
{
	return false;
}

/* Linkers move an instruction away like this, to avoid errata of the Cortex-A53. */
bool jump_comes_back(const struct instruction *jump)
{
	uint64_t end = jump->target + A64_SIZE;
	uint32_t back = a64_word_at(jump->image, end);

	return a64_flow(back) == FLOW_JUMP && a64_target(back, end) == jump->next &&
	       a64_flow(a64_word_at(jump->image, jump->target)) == FLOW_ON &&
	       !image_extent_at(jump->image, jump->target).end;
}

/* Before version 15, LLVM's unwind tables leave out epilogues. */
enum frame_state jump_frame_state(const struct image *image, uint64_t address)
{
	enum frame_state state = image_frame_at(image, address);

	for (uint64_t i = 1; state == FRAME_IN_USE && i <= MAX_EPILOGUE_LENGTH; i++) {
		uint64_t at = address - i * A64_SIZE;
		uint32_t word = a64_word_at(image, at);
		int64_t popped;

		if (a64_flow(word) != FLOW_ON || !a64_stack_change(word, &popped) || popped < 0)
			break;
		if (popped)
			return FRAME_EMPTY;
	}
	return state;
}
