/* SPDX-License-Identifier: GPL-2.0-only */
/* --if, --label and --key, as the tool compiles them for each place that it probes. */
#ifndef PERFGATE_BPF_SHARED_VALUES_H
#define PERFGATE_BPF_SHARED_VALUES_H

#include <linux/types.h>

#include "points.h"

/* What a step does to the number so far. Sizes are in bytes. */
enum step_kind {
	STEP_ADD,
	/* Add @size times the word at @offset in the probe's context: a register or an argument. */
	STEP_ADD_WORD,
	/* Replace it by the @size bytes that it points to. */
	STEP_LOAD,
	STEP_ZERO_EXTEND,
	STEP_SIGN_EXTEND,
	/* Multiply it by @size. */
	STEP_MULTIPLY,
	/* Take it for an int if its upper half is zero. */
	STEP_GUESS_SIGN,
};

struct step {
	__u16 kind, size;
	__s32 offset;
};

#define MAX_STEPS 20

/* How to compute one number. */
struct formula {
	__u64 start;
	__u64 nr_steps;
	struct step steps[MAX_STEPS];
};

enum yield {
	YIELDS_NOTHING,
	YIELDS_UNSIGNED,
	YIELDS_SIGNED,
	YIELDS_TEXT,
};

struct value_code {
	/* An enum yield. */
	__u64 kind;
	/* The number, or the text's address; and the most bytes that the text has. */
	struct formula number, length;
};

enum ordering {
	ORDER_LESS = 1,
	ORDER_EQUAL = 2,
	ORDER_GREATER = 4,
};

struct comparison_code {
	struct value_code value;
	/* What it is compared with. For text, the glob's place in gate_globs. */
	__u64 operand;
	/* Mask of the orderings under which it holds. Text that does not match counts as less. */
	__u64 accepted;
};

#define MAX_COMPARISONS 4

enum memory {
	MEMORY_USER = 1,
	MEMORY_KERNEL = 2,
};

/* A reading serves one point, or else --in. */
#define READING_FOR_IN MAX_POINTS
#define MAX_READINGS_AT_PLACE (MAX_POINTS + 64)

/* All that one span reads at one place. A place has a list of them, in the map gate_readings. */
struct reading {
	/* 0 ends the list. */
	__u16 next;
	__u16 serves;
	/* Mask of what its pointers may point into. A process must not get the kernel's memory read. */
	__u16 memory;
	__u16 nr_comparisons;
	struct comparison_code comparisons[MAX_COMPARISONS];
	struct value_code label, key;
};

/* The tool replaces this constant in a copied program with the first reading of its place. */
#define READINGS_PLACEHOLDER 0x72656164

#define MAX_GLOB_LENGTH 63
#define MAX_MATCHED_TEXT 4096

/*
 * A glob as an automaton whose states are the bits of a word, so that matching never backtracks.
 * Bit N is set while the text so far matches the glob's first N characters, not counting stars.
 */
struct glob_code {
	/* For each byte, the states that it moves on from. */
	__u64 advances[256];
	/* The states that outlast any byte; and those that outlast the rest of a UTF-8 character. */
	__u64 after_star, after_wildcard;
	__u64 matched;
};

static inline __u64 glob_advance(const struct glob_code *glob, __u64 states, __u8 byte)
{
	/* Without a branch, which the verifier would follow for each byte. */
	__u64 continues = byte >> 7 & ~byte >> 6 & 1;

	return (states & glob->advances[byte]) << 1 |
	       (states & (glob->after_star | glob->after_wildcard * continues));
}

#endif
