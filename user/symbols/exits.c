// SPDX-License-Identifier: GPL-2.0-only
#include <Zydis/Zydis.h>
#include <string.h>

#include "symbols/exits.h"

#define UNDECODABLE "holds bytes that are not instructions"

struct instruction {
	uint64_t address;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

enum byte_mark {
	STARTS_INSTRUCTION = 1,
	JUMPED_TO = 2,
};

struct scan {
	const struct image *image;
	const struct symbol *function;
	struct exits *exits;
	/* For each byte of the function. */
	uint8_t *marks;
	/* The register that last got the sum of a table's address and an entry. */
	ZydisRegister table_entry, table_target;
};

static bool is_inside(const struct scan *scan, uint64_t address)
{
	return address - scan->function->address < scan->function->size;
}

/* The kernel refuses these prefixes, and misreads the vector encodings. */
static bool can_be_probed(const struct instruction *insn)
{
	const ZydisDecodedInstruction *decoded = &insn->decoded;

	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
	    decoded->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_HLT)
		return false;
	for (int i = 0; i < decoded->raw.prefix_count; i++)
		if (strchr("\x26\x2e\x36\x3e\xf0", decoded->raw.prefixes[i].value))
			return false;
	return true;
}

/* A switch in position-independent code: movslq (TABLE,INDEX,4),REG; add TABLE,REG; jmp *REG. */
static void track_switch(struct scan *scan, const struct instruction *insn)
{
	const ZydisDecodedOperand *to = &insn->operands[0], *from = &insn->operands[1];

	if (insn->decoded.operand_count_visible != 2 || to->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return;
	if ((insn->decoded.mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
	     insn->decoded.mnemonic == ZYDIS_MNEMONIC_MOV) &&
	    from->type == ZYDIS_OPERAND_TYPE_MEMORY && from->size == 32 && from->mem.index)
		scan->table_entry =
			ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, to->reg.value);
	else if (insn->decoded.mnemonic == ZYDIS_MNEMONIC_ADD &&
		 from->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		 (to->reg.value == scan->table_entry || from->reg.value == scan->table_entry))
		scan->table_target = to->reg.value;
	else if (to->reg.value == scan->table_target && (to->actions & ZYDIS_OPERAND_ACTION_WRITE))
		scan->table_target = ZYDIS_REGISTER_NONE;
}

static bool is_switch(const struct scan *scan, const struct instruction *insn)
{
	const ZydisDecodedOperand *target = &insn->operands[0];
	const void *table;
	uint64_t first;

	/* A tail call gives up the frame first. */
	if (image_frame_at(scan->image, insn->address) == FRAME_IN_USE)
		return true;
	if (target->type == ZYDIS_OPERAND_TYPE_REGISTER)
		return target->reg.value == scan->table_target;
	/* jmp *TABLE(,INDEX,8), unless the table holds other functions. */
	if (target->mem.base || target->mem.scale != sizeof(first))
		return false;
	table = image_bytes(scan->image, target->mem.disp.value, sizeof(first), NULL);
	if (!table)
		return false;
	memcpy(&first, table, sizeof(first));
	return is_inside(scan, first) && first != scan->function->address;
}

static const char *scan_jump(struct scan *scan, const struct instruction *insn)
{
	ZyanU64 target;

	if (insn->operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return is_switch(scan, insn) ? NULL : "makes an indirect tail call";
	ZydisCalcAbsoluteAddress(&insn->decoded, &insn->operands[0], insn->address, &target);
	if (is_inside(scan, target)) {
		scan->marks[target - scan->function->address] |= JUMPED_TO;
		return NULL;
	}
	if (image_frame_at(scan->image, insn->address) == FRAME_IN_USE)
		return "jumps to a cold part";
	return "makes a tail call, or jumps to a cold part";
}

static const char *scan_instruction(struct scan *scan, const struct instruction *insn)
{
	uint64_t into = insn->address - scan->function->address;
	const char *problem = NULL;

	scan->marks[into] |= STARTS_INSTRUCTION;
	if (!into && !can_be_probed(insn))
		return "starts with an instruction that the kernel cannot probe";
	switch (insn->decoded.meta.category) {
	case ZYDIS_CATEGORY_RET:
		if (insn->decoded.mnemonic != ZYDIS_MNEMONIC_RET || !can_be_probed(insn))
			return "returns by an instruction that the kernel cannot probe";
		list_add(&scan->exits->returns, scan->exits->entry + into);
		break;
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		/* xend and xabort count as branches, and name no target. */
		if (insn->decoded.mnemonic != ZYDIS_MNEMONIC_XEND &&
		    insn->decoded.mnemonic != ZYDIS_MNEMONIC_XABORT)
			problem = scan_jump(scan, insn);
		break;
	default:
		track_switch(scan, insn);
		return NULL;
	}
	scan->table_entry = ZYDIS_REGISTER_NONE;
	scan->table_target = ZYDIS_REGISTER_NONE;
	return problem;
}

const char *exits_find(const struct image *image, const struct symbol *function,
		       struct exits *exits)
{
	const uint8_t *code = image_bytes(image, function->address, function->size, &exits->entry);
	struct scan scan = { .image = image, .function = function, .exits = exits };
	uint8_t *marks __free = NULL;
	struct instruction insn;
	ZydisDecoder decoder;

	if (function->ifunc)
		return "is an IFUNC, which only chooses the function that will run";
	if (!function->size || !code)
		return "has no known extent in the file";
	if (image_has_cold_part(image, function))
		return "has a cold part";
	marks = xzalloc(function->size);
	scan.marks = marks;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (uint64_t at = 0; at < function->size; at += insn.decoded.length) {
		const char *problem;

		insn.address = function->address + at;
		if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code + at, function->size - at,
						       &insn.decoded, insn.operands)))
			return UNDECODABLE;
		problem = scan_instruction(&scan, &insn);
		if (problem)
			return problem;
	}
	/* If the decoding lost step, a probe could land inside an instruction and corrupt it. */
	if (memchr(marks, JUMPED_TO, function->size))
		return UNDECODABLE;
	exits->loops_to_entry = marks[0] & JUMPED_TO;
	return exits->returns.count ? NULL : "has no ret instruction";
}

void exits_free(struct exits *exits)
{
	free(exits->returns.items);
	*exits = (struct exits){};
}
