// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "arch/probe.h"
#include "arch/decode.h"

struct probe_traits arch_probe_traits(const struct image *image, uint64_t address)
{
	struct probe_traits traits = {};
	struct instruction insn, next;

	if (!decode(image, address, UINT64_MAX, &insn))
		return traits;
	traits.plain_return = decode_is_plain_return(&insn);
	traits.emulated = decode_is_emulated(&insn);
	/* A page fault looks like a trap, but its time is the target's own and must be kept. */
	if (!decode_reaches_data(&insn))
		traits.distances[traits.nr_distances++] = 0;
	/* Just after the int3. */
	if (insn.length > 1 || insn.flow != FLOW_ON)
		traits.distances[traits.nr_distances++] = 1;
	/* After the instruction has been emulated or stepped. */
	if (insn.flow == FLOW_ON && decode(image, insn.next, UINT64_MAX, &next) &&
	    !decode_reaches_data(&next))
		traits.distances[traits.nr_distances++] = insn.length;
	return traits;
}

struct arch_code arch_emulated_code(void)
{
	/* nop; ret */
	static const uint8_t code[] = { 0x90, 0xc3 };

	return (struct arch_code){ code, sizeof(code) };
}

struct arch_code arch_stepped_code(void)
{
	/* mov %eax, %eax; ret */
	static const uint8_t code[] = { 0x89, 0xc0, 0xc3 };

	return (struct arch_code){ code, sizeof(code) };
}
