// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "arch/arm64/addresses.h"
#include "arch/probe.h"

/* Does it touch memory, other than on the stack? */
static bool reaches_data(uint32_t word)
{
	bool sve = (word & 0x9e000000) == 0x84000000;

	return a64_is_literal_load(word) ||
	       ((a64_is_load_or_store(word) || sve) && a64_rn(word) != A64_SP);
}

/* What the instruction at @address pops, if it is the last before a return that takes no probe. */
static bool precedes_refused_return(const struct image *image, uint64_t address, int64_t *popped)
{
	uint32_t word = a64_word_at(image, address), next = a64_word_at(image, address + A64_SIZE);

	return a64_flow(word) == FLOW_ON && a64_flow(next) == FLOW_RETURN &&
	       !a64_is_simulated(next) && a64_stack_change(word, popped) && *popped >= 0 &&
	       *popped <= UINT16_MAX;
}

/* The kernel refuses retaa, so the probe goes just before it, once the result is in x0. */
uint64_t arch_exit_point(const struct instruction *exit)
{
	uint64_t address = exit->address - A64_SIZE;
	struct instruction before;
	int64_t popped;

	if (decode_can_probe(exit))
		return exit->address;
	if (!extent_holds(image_extent_at(exit->image, exit->address), address) ||
	    !precedes_refused_return(exit->image, address, &popped) ||
	    !decode(exit->image, address, exit->address, &before) || !decode_can_probe(&before) ||
	    a64_writes(a64(&before), 0) || a64_has_label(exit->image, address, exit->address))
		return 0;
	return address;
}

struct probe_traits arch_probe_traits(const struct image *image, uint64_t address)
{
	uint32_t word = a64_word_at(image, address);
	struct probe_traits traits = { .emulated = a64_is_simulated(word) };
	int64_t popped;

	if (!word)
		return traits;
	if (precedes_refused_return(image, address, &popped))
		traits.popped_before_return = popped;
	/* A page fault looks like a trap, but its time is the target's own and must be kept. */
	if (!reaches_data(word))
		traits.distances[traits.nr_distances++] = 0;
	/* After the instruction has been simulated or stepped. */
	if ((a64_flow(word) == FLOW_ON || a64_flow(word) == FLOW_BRANCH) &&
	    !reaches_data(a64_word_at(image, address + A64_SIZE)))
		traits.distances[traits.nr_distances++] = A64_SIZE;
	return traits;
}

struct arch_code arch_emulated_code(void)
{
	/* adr x9, .; ret */
	static const uint32_t code[] = { 0x10000009, A64_RET };

	return (struct arch_code){ (const uint8_t *)code, sizeof(code) };
}

struct arch_code arch_stepped_code(void)
{
	/* mov x9, x9; ret */
	static const uint32_t code[] = { 0xaa0903e9, A64_RET };

	return (struct arch_code){ (const uint8_t *)code, sizeof(code) };
}

/* A ret costs what any simulated instruction does. Alone, it could kill us; see bti.c. */
struct arch_code arch_return_code(void)
{
	return arch_emulated_code();
}
