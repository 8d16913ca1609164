// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "symbols/decode.h"
#include "symbols/part.h"

#define NR_REGISTERS 16
#define MAX_TABLE_ENTRIES 4096

enum byte_mark {
	STARTS_INSTRUCTION = 1,
	JUMPED_TO = 2,
};

/*
 * What a register holds, in a switch of position-independent code:
 * lea TABLE,B; movslq (B,I,4),R; add B,R; jmp *R.
 */
struct held {
	enum {
		HOLDS_OTHER,
		HOLDS_ADDRESS,
		HOLDS_ENTRY,
		HOLDS_TARGET,
		HOLDS_POINTER
	} what;
	/* The table, or 0 if it is not known. */
	uint64_t table;
};

struct scan {
	const struct image *image;
	struct extent extent;
	struct part *part;
	/* For each byte. */
	uint8_t *marks;
	/* Tracked in the order of addresses, so only a hint that the table must bear out. */
	struct held registers[NR_REGISTERS];
	/* From the last comparison with a constant, which bounds a switch. */
	uint64_t table_size;
	bool holds_data;
};

static struct held *held_in(struct scan *scan, ZydisRegister reg)
{
	if (ZydisRegisterGetClass(reg) != ZYDIS_REGCLASS_GPR64)
		return NULL;
	return &scan->registers[ZydisRegisterGetId(reg) % NR_REGISTERS];
}

static uint64_t address_in(struct scan *scan, ZydisRegister reg)
{
	const struct held *held = held_in(scan, reg);

	return held && held->what == HOLDS_ADDRESS ? held->table : 0;
}

static bool is_label(const struct scan *scan, const struct held *held)
{
	return held && held->what == HOLDS_ADDRESS && held->table != scan->extent.start &&
	       extent_holds(scan->extent, held->table);
}

/* TABLE(,INDEX,8), as position-dependent code has it. */
static uint64_t pointer_table(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.base ||
	    operand->mem.scale != sizeof(uint64_t))
		return 0;
	return operand->mem.disp.value;
}

static struct held result_of(struct scan *scan, const struct instruction *insn, struct held before)
{
	const ZydisDecodedOperand *from = &insn->operands[1];
	const struct held *other = held_in(scan, decode_register(insn, 1));

	switch (insn->decoded.mnemonic) {
	case ZYDIS_MNEMONIC_LEA:
		/* glibc's assembly adds this way. */
		other = from->mem.base ? held_in(scan, from->mem.index) : NULL;
		if (other && other->what == HOLDS_ENTRY)
			return (struct held){ HOLDS_TARGET, other->table };
		return (struct held){ insn->memory ? HOLDS_ADDRESS : HOLDS_OTHER, insn->memory };
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSXD:
		if (other)
			return *other;
		if (pointer_table(from))
			return (struct held){ HOLDS_POINTER, pointer_table(from) };
		if (from->type == ZYDIS_OPERAND_TYPE_MEMORY && from->size == 32 && from->mem.index)
			return (struct held){ HOLDS_ENTRY,
					      address_in(scan, from->mem.base)
						      ?: address_in(scan, from->mem.index) };
		break;
	case ZYDIS_MNEMONIC_CDQE:
		return before;
	case ZYDIS_MNEMONIC_ADD:
		/* Assembly may also reckon a target from one of its own labels. */
		if (is_label(scan, &before) || is_label(scan, other))
			return is_label(scan, other) ? *other : before;
		if (other && before.what == HOLDS_ENTRY)
			return (struct held){ HOLDS_TARGET, before.table };
		if (other && other->what == HOLDS_ENTRY)
			return (struct held){ HOLDS_TARGET, other->table };
		break;
	default:
		break;
	}
	return (struct held){};
}

static void track_registers(struct scan *scan, const struct instruction *insn)
{
	struct held *held = held_in(scan, decode_register(insn, 0));
	const ZydisDecodedOperand *second = &insn->operands[1];
	bool constant = second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (insn->decoded.mnemonic == ZYDIS_MNEMONIC_CMP)
		scan->table_size = constant ? second->imm.value.u + 1 : 0;
	/* An epilogue's pops may lie between a table's lea and its jump. */
	else if (held && insn->decoded.mnemonic != ZYDIS_MNEMONIC_POP &&
		 (insn->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		*held = result_of(scan, insn, *held);
}

static void add_way(struct scan *scan, enum way_kind kind, uint64_t from, uint64_t to)
{
	list_add(scan->part, (struct way){ kind, from, to });
}

static void note_label(struct scan *scan, uint64_t label)
{
	if (!scan->part->first_label || label < scan->part->first_label)
		scan->part->first_label = label;
}

static uint64_t table_entry(const struct scan *scan, struct held held, uint64_t index)
{
	size_t size = held.what == HOLDS_POINTER ? sizeof(uint64_t) : sizeof(int32_t);
	const void *bytes = image_bytes(scan->image, held.table + index * size, size, NULL);
	uint64_t entry = 0;

	if (!bytes || !held.table)
		return 0;
	memcpy(&entry, bytes, size);
	return held.what == HOLDS_POINTER ? entry : held.table + (int32_t)entry;
}

/* Note the cases that lie in a cold part. False if this is no table of the function's labels. */
static bool scan_table(struct scan *scan, const struct instruction *jump, struct held held)
{
	uint64_t nr_cases = scan->table_size <= MAX_TABLE_ENTRIES ? scan->table_size : 0;
	size_t ways_before = scan->part->count;
	bool has_label = false;

	for (uint64_t i = 0; i < MAX_TABLE_ENTRIES; i++) {
		uint64_t target = table_entry(scan, held, i);

		if (extent_holds(scan->extent, target)) {
			has_label |= target != scan->extent.start;
			continue;
		}
		/* Past any known bound, only what could be a cold part, which linkers put first. */
		if ((i >= nr_cases && target > scan->extent.start) ||
		    !decode_starts_instruction(scan->image, target))
			break;
		add_way(scan, WAY_DIRECT, jump->address, target);
	}
	if (!has_label)
		scan->part->count = ways_before;
	return has_label;
}

static void scan_indirect_jump(struct scan *scan, const struct instruction *jump)
{
	const struct held *in_register = held_in(scan, decode_register(jump, 0));
	struct held held = { HOLDS_POINTER, pointer_table(&jump->operands[0]) };

	if (is_label(scan, in_register))
		return;
	if (in_register)
		held = *in_register;
	if ((held.what == HOLDS_TARGET || held.what == HOLDS_POINTER) &&
	    scan_table(scan, jump, held))
		return;
	/* A tail call gives up the frame first, and only a switch may be marked notrack. */
	if (image_frame_at(scan->image, jump->address) == FRAME_IN_USE ||
	    (jump->decoded.attributes & ZYDIS_ATTRIB_HAS_NOTRACK))
		return;
	add_way(scan, jump->memory ? WAY_SLOT : WAY_UNKNOWN, jump->address, jump->memory);
}

/* A call to "mov REG, (%rsp); ret" is a jump through REG. */
static bool is_retpoline(const struct scan *scan, const struct instruction *call)
{
	struct instruction store;

	return call->flow == FLOW_CALL && extent_holds(scan->extent, call->target) &&
	       decode(scan->image, call->target, scan->extent.end, &store) &&
	       store.decoded.mnemonic == ZYDIS_MNEMONIC_MOV &&
	       store.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       store.operands[0].mem.base == ZYDIS_REGISTER_RSP &&
	       !store.operands[0].mem.disp.value &&
	       image_frame_at(scan->image, call->address) != FRAME_IN_USE;
}

static void scan_instruction(struct scan *scan, const struct instruction *insn)
{
	uint8_t *mark = &scan->marks[insn->address - scan->extent.start];

	*mark |= STARTS_INSTRUCTION;
	/* glibc jumps over the prefix while a process has one thread. */
	if (insn->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK)
		mark[1] |= STARTS_INSTRUCTION;

	/* What the code reads as data must get no probe, though it may decode. */
	if (extent_holds(scan->extent, insn->memory)) {
		scan->holds_data |= insn->decoded.mnemonic != ZYDIS_MNEMONIC_LEA;
		scan->marks[insn->memory - scan->extent.start] |= JUMPED_TO;
	}

	if (is_retpoline(scan, insn)) {
		add_way(scan, WAY_UNKNOWN, insn->address, 0);
	} else if (insn->flow == FLOW_RETURN) {
		add_way(scan, WAY_RETURN, insn->address, 0);
	} else if (insn->flow != FLOW_JUMP && insn->flow != FLOW_BRANCH) {
		track_registers(scan, insn);
	} else if (!insn->target) {
		scan_indirect_jump(scan, insn);
		scan->table_size = 0;
	} else if (extent_holds(scan->extent, insn->target)) {
		scan->marks[insn->target - scan->extent.start] |= JUMPED_TO;
		note_label(scan, insn->target);
	} else {
		add_way(scan, WAY_DIRECT, insn->address, insn->target);
	}
}

/* Assembly may run on into the next function, across padding. */
static void scan_end(struct scan *scan, const struct instruction *last)
{
	uint64_t next = scan->extent.end;
	struct instruction padding;

	/* A call at the very end is to a function that never returns. */
	if (last->flow != FLOW_ON && last->flow != FLOW_BRANCH)
		return;
	while (!image_extent_at(scan->image, next).end &&
	       decode(scan->image, next, UINT64_MAX, &padding) && decode_is_padding(&padding))
		next = padding.next;
	if (image_extent_at(scan->image, next).end)
		add_way(scan, WAY_DIRECT, last->address, next);
}

bool part_scan(struct part *part, const struct image *image, struct extent extent)
{
	struct scan scan = { .image = image, .extent = extent, .part = part };
	struct instruction insn, last = { .flow = FLOW_STOP };
	uint64_t size = extent.end - extent.start;
	uint8_t *marks __free = NULL;

	if (!size || !image_bytes(image, extent.start, size, NULL))
		return false;
	marks = xzalloc(size);
	scan.marks = marks;
	for (uint64_t at = extent.start; at < extent.end; at = insn.next) {
		if (!decode(image, at, extent.end, &insn))
			return false;
		scan_instruction(&scan, &insn);
		if (!decode_is_padding(&insn)) {
			last.flow = insn.flow;
			last.address = insn.address;
		}
	}
	scan_end(&scan, &last);
	/* If the decoding lost step, a probe could land inside an instruction and corrupt it. */
	return !scan.holds_data && !memchr(marks, JUMPED_TO, size);
}

void part_free(struct part *part)
{
	free(part->items);
	*part = (struct part){};
}
