// SPDX-License-Identifier: GPL-2.0-only
/* The part of decode.h that is the same for every architecture. */
#include "arch/decode.h"

bool decode_starts_instruction(const struct image *image, uint64_t address)
{
	struct extent extent = image_extent_at(image, address);
	uint64_t at = extent.start;
	struct instruction insn;

	while (at < address && decode(image, at, extent.end, &insn))
		at = insn.next;
	return extent.end && at == address;
}

uint64_t decode_probe_point(const struct image *image, uint64_t address, uint64_t end)
{
	struct instruction insn;

	for (; decode(image, address, end, &insn); address = insn.next) {
		if (decode_can_probe(&insn))
			return address;
		if (insn.flow != FLOW_ON || decode_moves_stack(&insn))
			break;
	}
	return 0;
}
