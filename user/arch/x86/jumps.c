// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/jumps.h"
#include "arch/x86/zydis.h"

#define NR_REGISTERS 16
#define MAX_TABLE_ENTRIES 4096

/*
 * What a register holds, in a switch of position-independent code:
 * lea TABLE,B; movslq (B,I,4),R; add B,R; jmp *R.
 */
struct held {
	enum {
		HOLDS_OTHER,
		/* After the lea, the movslq and the add. */
		HOLDS_ADDRESS,
		HOLDS_ENTRY,
		HOLDS_TARGET,
		/* An entry of a table of absolute addresses. */
		HOLDS_POINTER
	} what;
	/* The table, or 0 if it is not known. */
	uint64_t table;
	/* How many entries a check of the index allows, in the index and all that comes of it; or 0. */
	uint64_t bound;
};

struct jump_tracker {
	const struct image *image;
	struct extent extent;
	/* Tracked in the order of addresses, not of execution: a hint that the table must confirm. */
	struct held registers[NR_REGISTERS];
	/* From the last comparison with a constant, which bounds a switch. */
	uint64_t table_size;
};

struct jump_tracker *jump_tracker_new(const struct image *image, struct extent extent)
{
	struct jump_tracker *tracker = xzalloc(sizeof(*tracker));

	tracker->image = image;
	tracker->extent = extent;
	return tracker;
}

static struct held *held_in(struct jump_tracker *tracker, ZydisRegister reg)
{
	if (ZydisRegisterGetClass(reg) != ZYDIS_REGCLASS_GPR64)
		return NULL;
	return &tracker->registers[ZydisRegisterGetId(reg) % NR_REGISTERS];
}

static uint64_t address_in(struct jump_tracker *tracker, ZydisRegister reg)
{
	const struct held *held = held_in(tracker, reg);

	return held && held->what == HOLDS_ADDRESS ? held->table : 0;
}

static bool is_label(const struct jump_tracker *tracker, const struct held *held)
{
	return held && held->what == HOLDS_ADDRESS && held->table != tracker->extent.start &&
	       extent_holds(tracker->extent, held->table);
}

/* TABLE(,INDEX,8), as position-dependent code has it. */
static uint64_t pointer_table(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.base ||
	    operand->mem.scale != sizeof(uint64_t))
		return 0;
	return operand->mem.disp.value;
}

static uint64_t bound_of_index(struct jump_tracker *tracker, const ZydisDecodedOperand *operand)
{
	const struct held *index = held_in(tracker, operand->mem.index);

	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && index && index->what == HOLDS_OTHER
		       ? index->bound
		       : 0;
}

static struct held pointer_from(struct jump_tracker *tracker, const ZydisDecodedOperand *operand)
{
	return (struct held){ HOLDS_POINTER, pointer_table(operand),
			      bound_of_index(tracker, operand) };
}

/* cmp $LAST,INDEX; ja DEFAULT */
static bool checks_index(const struct jump_tracker *tracker, const struct instruction *comparison)
{
	struct instruction next;

	return decode(tracker->image, comparison->next, tracker->extent.end, &next) &&
	       x86_mnemonic(&next) == ZYDIS_MNEMONIC_JNBE;
}

static struct held result_of(struct jump_tracker *tracker, const struct instruction *insn,
			     struct held before)
{
	const ZydisDecodedOperand *from = &x86(insn)->operands[1];
	const struct held *other = held_in(tracker, x86_register(insn, 1));

	switch (x86_mnemonic(insn)) {
	case ZYDIS_MNEMONIC_LEA:
		/* glibc's assembly adds this way. */
		other = from->mem.base ? held_in(tracker, from->mem.index) : NULL;
		if (other && other->what == HOLDS_ENTRY)
			return (struct held){ HOLDS_TARGET, other->table, other->bound };
		return (struct held){ insn->memory ? HOLDS_ADDRESS : HOLDS_OTHER, insn->memory, 0 };
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSXD:
		if (other)
			return *other;
		if (pointer_table(from))
			return pointer_from(tracker, from);
		if (from->type == ZYDIS_OPERAND_TYPE_MEMORY && from->size == 32 && from->mem.index)
			return (struct held){ HOLDS_ENTRY,
					      address_in(tracker, from->mem.base)
						      ?: address_in(tracker, from->mem.index),
					      bound_of_index(tracker, from) };
		break;
	case ZYDIS_MNEMONIC_MOVZX:
		return (struct held){ .bound = other ? other->bound : 0 };
	case ZYDIS_MNEMONIC_CDQE:
		return before;
	case ZYDIS_MNEMONIC_ADD:
		/* Assembly may also compute a target from one of its own labels. */
		if (is_label(tracker, &before) || is_label(tracker, other))
			return is_label(tracker, other) ? *other : before;
		if (other && before.what == HOLDS_ENTRY)
			return (struct held){ HOLDS_TARGET, before.table, before.bound };
		if (other && other->what == HOLDS_ENTRY)
			return (struct held){ HOLDS_TARGET, other->table, other->bound };
		break;
	default:
		break;
	}
	return (struct held){};
}

void jump_tracker_step(struct jump_tracker *tracker, const struct instruction *insn)
{
	struct held *held = held_in(tracker, x86_register(insn, 0));
	const ZydisDecodedOperand *second = &x86(insn)->operands[1];
	bool constant = second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (x86_mnemonic(insn) == ZYDIS_MNEMONIC_CMP) {
		tracker->table_size = constant ? second->imm.value.u + 1 : 0;
		if (held && held->what == HOLDS_OTHER && checks_index(tracker, insn))
			held->bound = tracker->table_size;
	} else if (held && x86_mnemonic(insn) != ZYDIS_MNEMONIC_POP &&
		   (x86(insn)->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)) {
		/* An epilogue's pops may lie between a table's lea and its jump. */
		*held = result_of(tracker, insn, *held);
	}
}

static uint64_t table_entry(const struct jump_tracker *tracker, struct held held, uint64_t index)
{
	size_t size = held.what == HOLDS_POINTER ? sizeof(uint64_t) : sizeof(int32_t);
	const void *bytes = image_bytes(tracker->image, held.table + index * size, size, NULL);
	uint64_t entry = 0;

	if (!bytes || !held.table)
		return 0;
	memcpy(&entry, bytes, size);
	return held.what == HOLDS_POINTER ? entry : held.table + (int32_t)entry;
}

/* Whatever follows a table may read as an address in the code, so the address must prove itself. */
static bool looks_like_case(const struct jump_tracker *tracker, const struct instruction *jump,
			    uint64_t target)
{
	const struct image *image = tracker->image;
	enum frame_state frame = image_frame_at(image, target);

	if (image_in_plt(image, target) || frame != image_frame_at(image, jump->address))
		return false;
	/* Linkers put cold parts earlier. A block that has its own section may be anywhere. */
	return target < tracker->extent.start ||
	       (frame == FRAME_IN_USE && image_extent_at(image, target).start == target);
}

/* Note the cases that lie in other parts. False if none is a label of this part. */
static bool read_table(const struct jump_tracker *tracker, const struct instruction *jump,
		       struct held held, struct addresses *cold_cases)
{
	uint64_t nr_cases = tracker->table_size <= MAX_TABLE_ENTRIES ? tracker->table_size : 0;
	/* Only if no other comparison has come since the check of the index. */
	bool bounded = nr_cases && held.bound == nr_cases;
	bool has_label = false;

	for (uint64_t i = 0; i < MAX_TABLE_ENTRIES; i++) {
		uint64_t target = table_entry(tracker, held, i);

		if (extent_holds(tracker->extent, target)) {
			has_label |= target != tracker->extent.start;
			continue;
		}
		if ((i && i >= nr_cases && (bounded || !looks_like_case(tracker, jump, target))) ||
		    !decode_starts_instruction(tracker->image, target))
			break;
		list_add(cold_cases, target);
	}
	return has_label;
}

bool jump_tracker_is_local(struct jump_tracker *tracker, const struct instruction *jump,
			   struct addresses *cold_cases)
{
	const struct held *in_register = held_in(tracker, x86_register(jump, 0));
	struct held held = pointer_from(tracker, &x86(jump)->operands[0]);
	bool local = is_label(tracker, in_register);

	if (in_register)
		held = *in_register;
	if (held.what == HOLDS_TARGET || held.what == HOLDS_POINTER)
		local = read_table(tracker, jump, held, cold_cases);
	tracker->table_size = 0;
	return local;
}

/* Compilers mark only the jump of a switch as notrack. */
bool jump_is_marked_as_switch(const struct instruction *jump)
{
	return x86(jump)->decoded.attributes & ZYDIS_ATTRIB_HAS_NOTRACK;
}

/* A call to "mov REG, (%rsp); ret" is a jump through REG. */
bool jump_is_disguised(const struct instruction *insn, struct extent extent)
{
	struct instruction store;

	return insn->flow == FLOW_CALL && extent_holds(extent, insn->target) &&
	       decode(insn->image, insn->target, extent.end, &store) &&
	       x86_mnemonic(&store) == ZYDIS_MNEMONIC_MOV &&
	       x86(&store)->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       x86(&store)->operands[0].mem.base == ZYDIS_REGISTER_RSP &&
	       !x86(&store)->operands[0].mem.disp.value &&
	       image_frame_at(insn->image, insn->address) != FRAME_IN_USE;
}

bool jump_comes_back(const struct instruction *jump __maybe_unused)
{
	return false;
}

enum frame_state jump_frame_state(const struct image *image, uint64_t address)
{
	return image_frame_at(image, address);
}
