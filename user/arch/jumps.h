/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling a function's own indirect jumps, such as those of a switch, from its tail calls. */
#ifndef PERFGATE_ARCH_JUMPS_H
#define PERFGATE_ARCH_JUMPS_H

#include "arch/decode.h"

struct jump_tracker;

struct addresses {
	uint64_t *items;
	size_t count;
};

/* For the code in @extent, whose instructions it must be shown in order. Release it with free(). */
struct jump_tracker *jump_tracker_new(const struct image *image, struct extent extent);

/* Show it an instruction that is neither a jump nor a return. */
void jump_tracker_step(struct jump_tracker *tracker, const struct instruction *insn);

/*
 * Show it an indirect jump. True if it is seen to have a target within the extent. Either way
 * @cold_cases gets the entries of its table that lie outside the extent.
 */
bool jump_tracker_is_local(struct jump_tracker *tracker, const struct instruction *jump,
			   struct addresses *cold_cases);

bool jump_is_marked_as_switch(const struct instruction *jump);
/* Is it an indirect jump in the guise of a call, as a retpoline is? */
bool jump_is_disguised(const struct instruction *insn, struct extent extent);
/* Is it a jump to a linker's nameless patch, which does one thing and comes straight back? */
bool jump_comes_back(const struct instruction *jump);

/* As image_frame_at() for the jump at @address, but mends what some compilers leave out. */
enum frame_state jump_frame_state(const struct image *image, uint64_t address);

#endif
