// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "symbols/decode.h"

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
		return FLOW_STOP;
	/* These count as branches, and name no target. */
	case ZYDIS_MNEMONIC_XEND:
	case ZYDIS_MNEMONIC_XABORT:
		return FLOW_ON;
	default:
		break;
	}
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	default:
		return FLOW_ON;
	}
}

static void resolve_operand(struct instruction *insn, const ZydisDecodedOperand *operand)
{
	ZyanU64 address;

	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	    (operand->mem.index || operand->mem.segment == ZYDIS_REGISTER_FS ||
	     operand->mem.segment == ZYDIS_REGISTER_GS))
		return;
	if (ZYAN_FAILED(ZydisCalcAbsoluteAddress(&insn->decoded, operand, insn->address, &address)))
		return;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		insn->memory = address;
	else
		insn->target = address;
}

bool decode(const struct image *image, uint64_t address, uint64_t end, struct instruction *insn)
{
	uint64_t size = MIN(end - address, ZYDIS_MAX_INSTRUCTION_LENGTH);
	const void *bytes = NULL;
	ZydisDecoder decoder;

	if (address >= end)
		return false;
	while (size && !(bytes = image_bytes(image, address, size, NULL)))
		size--;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!size || ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &insn->decoded,
							insn->operands)))
		return false;
	insn->image = image;
	insn->address = address;
	insn->next = address + insn->decoded.length;
	insn->flow = flow_of(&insn->decoded);
	insn->target = 0;
	insn->memory = 0;
	for (int i = 0; i < insn->decoded.operand_count_visible; i++)
		resolve_operand(insn, &insn->operands[i]);
	return true;
}

ZydisRegister decode_register(const struct instruction *insn, int index)
{
	const ZydisDecodedOperand *operand = &insn->operands[index];

	if (index >= insn->decoded.operand_count || operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return ZYDIS_REGISTER_NONE;
	return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
}

bool decode_moves_stack(const struct instruction *insn)
{
	for (int i = 0; i < insn->decoded.operand_count; i++)
		if (decode_register(insn, i) == ZYDIS_REGISTER_RSP &&
		    (insn->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			return true;
	return false;
}

bool decode_is_padding(const struct instruction *insn)
{
	return insn->decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
}

bool decode_has_shadow_stacks(void)
{
	static int known = -1;

	if (known < 0) {
		FILE *cpus __fclose = fopen("/proc/cpuinfo", "re");
		char first[8192] = {};

		known = !cpus || !fread(first, 1, sizeof(first) - 1, cpus) ||
			strstr(first, " user_shstk");
	}
	return known;
}

bool decode_can_probe(const struct instruction *insn)
{
	const ZydisDecodedInstruction *decoded = &insn->decoded;

	/* The kernel misreads the vector encodings, and a single step would show in the flags. */
	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || insn->flow == FLOW_STOP ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_PUSHFQ ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ ||
	    (insn->flow == FLOW_RETURN && decoded->mnemonic != ZYDIS_MNEMONIC_RET))
		return false;
	/* Linux 6.12 carries out a probed call without the shadow stack, which kills the process. */
	if (insn->flow == FLOW_CALL && image_allows_shadow_stack(insn->image) &&
	    decode_has_shadow_stacks())
		return false;
	/* Some kernels turn a probe here into a call, which overwrites the red zone. */
	if (decode_is_padding(insn) && decoded->length == 5)
		return false;
	/* It refuses these. */
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_INTERRUPT:
	case ZYDIS_CATEGORY_IO:
	case ZYDIS_CATEGORY_IOSTRINGOP:
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_SYSRET:
	case ZYDIS_CATEGORY_SYSTEM:
		return false;
	default:
		break;
	}
	if (decoded->opcode_map == ZYDIS_OPCODE_MAP_0F && decoded->opcode <= 1)
		return false;
	for (int i = 0; i < decoded->raw.prefix_count; i++) {
		int prefix = decoded->raw.prefixes[i].value;

		if (strchr("\x26\x2e\x36\x3e\xf0", prefix) || (prefix == 0x66 && insn->target))
			return false;
	}
	return true;
}

bool decode_is_emulated(const struct instruction *insn)
{
	const ZydisDecodedInstruction *decoded = &insn->decoded;

	return insn->target || (decode_is_padding(insn) && decoded->length == 1) ||
	       (decoded->mnemonic == ZYDIS_MNEMONIC_PUSH && (decoded->opcode & 0xf8) == 0x50 &&
		(decoded->length == 1 || decoded->raw.prefixes[0].value == 0x41));
}

bool decode_is_plain_return(const struct instruction *insn)
{
	return insn->decoded.mnemonic == ZYDIS_MNEMONIC_RET && insn->decoded.opcode == 0xc3 &&
	       !(insn->decoded.attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE);
}

bool decode_reaches_data(const struct instruction *insn)
{
	for (int i = 0; i < insn->decoded.operand_count && !decode_is_padding(insn); i++) {
		const ZydisDecodedOperand *operand = &insn->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
		    (operand->mem.base != ZYDIS_REGISTER_RSP ||
		     operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN))
			return true;
	}
	return false;
}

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

uint64_t decode_entry_point(const struct image *image, uint64_t address, uint64_t end)
{
	struct instruction mark, next;

	if (decode(image, address, end, &mark) && mark.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64 &&
	    decode(image, mark.next, end, &next) && next.flow == FLOW_ON &&
	    decode_is_emulated(&next))
		return mark.next;
	return decode_probe_point(image, address, end);
}

uint64_t decode_stub_slot(const struct image *image, uint64_t address)
{
	struct instruction insn;

	if (decode(image, address, UINT64_MAX, &insn) &&
	    insn.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
		address = insn.next;
	return decode(image, address, UINT64_MAX, &insn) && insn.flow == FLOW_JUMP ? insn.memory
										   : 0;
}
