// SPDX-License-Identifier: GPL-2.0-only
/* The cheapest instruction to probe, of those that each call of a function runs exactly once. */
#include "arch/arguments.h"
#include "arch/arm64/a64.h"
#include "arch/probe.h"

/* Or what one of them points to. */
static bool may_change_argument(uint32_t word)
{
	struct a64_access access;

	if (a64_written(word) & ((1U << NR_REGISTER_ARGUMENTS) - 1))
		return true;
	if (a64_access(word, &access))
		return !access.loads && access.base != A64_SP;
	/* Any other kind of access, or an instruction of SVE or SME. */
	return a64_is_load_or_store(word) || a64_bits(word, 25, 4) < 4;
}

/* The time before the probe is not counted, so nothing that can take long may come there. */
static bool can_pass(const struct instruction *insn, bool reads_arguments)
{
	return insn->flow == FLOW_ON &&
	       (decode_can_probe(insn) || a64_is_literal_load(a64(insn))) &&
	       !(reads_arguments && may_change_argument(a64(insn)));
}

/* A sample in the trap of a jump or a call may seem to be at its target. */
static int merit(const struct instruction *insn)
{
	if (!decode_can_probe(insn) || arch_probe_may_break_guard(insn->image, insn->address))
		return 0;
	if (!a64_is_simulated(a64(insn)))
		return 1;
	return insn->flow == FLOW_ON ? 3 : 2;
}

struct entry_probe arch_entry_probe(const struct image *image, struct extent code,
				    bool reads_arguments)
{
	struct entry_probe probe = {};
	int64_t cfa_offset = 0, change;
	struct instruction insn;
	int best = 0;

	for (uint64_t at = code.start; decode(image, at, code.end, &insn); at = insn.next) {
		if (merit(&insn) > best) {
			best = merit(&insn);
			probe = (struct entry_probe){ .address = at,
						      .passed_at = at + 1,
						      .cfa_offset = cfa_offset,
						      .emulated = a64_is_simulated(a64(&insn)) };
		}
		if (!can_pass(&insn, reads_arguments) || !a64_stack_change(a64(&insn), &change))
			break;
		cfa_offset -= change;
		if (cfa_offset < 0 || cfa_offset > UINT16_MAX)
			break;
	}
	return probe;
}
