/* SPDX-License-Identifier: GPL-2.0-only */
/* What happens when a thread hits a probe on a given instruction. */
#ifndef PERFGATE_ARCH_PROBE_H
#define PERFGATE_ARCH_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "elf/extents.h"

#define MAX_TRAP_DISTANCES 3

struct image;
struct instruction;

struct probe_traits {
	/* The instruction is a plain return, which the BPF program may emulate. */
	bool plain_return;
	/* The kernel emulates the instruction, and takes no single step. */
	bool emulated;
	/* If it stands in for a return that takes no probe: what it adds to the stack pointer. */
	uint16_t popped_before_return;
	/* How many bytes after the probe a sample that is taken in its trap may seem to be. */
	uint8_t distances[MAX_TRAP_DISTANCES];
	size_t nr_distances;
};

/* All zero if there is no instruction at @address. */
struct probe_traits arch_probe_traits(const struct image *image, uint64_t address);

/* Where a probe sees a call leave by the return or the jump @exit; or 0. */
uint64_t arch_exit_point(const struct instruction *exit);

/* Could a probe here kill a program, by a return to a file for which image_guards_branches()? */
bool arch_probe_may_break_guard(const struct image *image, uint64_t address);

/* A place near a function's entry, which each call passes once. */
struct entry_probe {
	/* 0 if there is none. */
	uint64_t address;
	/* A frame at this address or a later one has been through the probe. */
	uint64_t passed_at;
	/* From the stack pointer at the probe to the frame's CFA. */
	uint16_t cfa_offset;
	bool emulated;
};

/* @code runs from the entry to the first instruction that a jump may lead to. */
struct entry_probe arch_entry_probe(const struct image *image, struct extent code,
				    bool reads_arguments);

#endif
