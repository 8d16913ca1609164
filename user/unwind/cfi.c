// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

#include "elf/machine.h"
#include "unwind/cfi.h"
#include "unwind/lagging.h"

#define MAX_REMEMBERED 32
#define PRIMARY_MASK 0xc0
/* They say whether arm64's return address is signed. The filter strips every one, signed or not. */
#define CFA_NEGATE_RA_STATE_WITH_PC 0x2c
#define CFA_NEGATE_RA_STATE 0x2d

/* The registers whose rules matter: those that are tracked, and these two. */
enum {
	COLUMN_RETURN = NR_TRACKED,
	COLUMN_SP,
	COLUMN_OTHER,
	NR_COLUMNS,
};

/* Beside enum saved_at: DWARF says that the register has no value. */
#define SAVED_UNDEFINED (SAVED_NOWHERE + 1)

struct column {
	int where;
	int64_t offset;
};

struct cfa {
	enum rule_kind kind;
	uint64_t base;
	int64_t offset, extra;
};

struct row {
	/* An expression hides the plain CFA. As in libgcc, that is back once its register is set. */
	struct cfa plain, computed;
	bool is_computed;
	struct column columns[NR_COLUMNS];
};

struct interpreter {
	const struct frame_group *group;
	/* NULL once an instruction has proved invalid. */
	const uint8_t *at;
	const uint8_t *end;
	struct row row, initial;
	struct row remembered[MAX_REMEMBERED];
	size_t nr_remembered;
	/* The last rule made. It is fresh if at most the plain CFA's offset has changed since. */
	struct unwind_rule rule;
	bool rule_is_fresh;
	size_t limit;
};

struct expression {
	const uint8_t *at, *end;
};

static uint64_t take_unsigned(struct interpreter *cfi)
{
	return read_leb128(&cfi->at, cfi->end, false);
}

static int64_t take_factored(struct interpreter *cfi, bool is_signed)
{
	return (int64_t)(read_leb128(&cfi->at, cfi->end, is_signed) *
			 (uint64_t)cfi->group->cie.data_alignment_factor);
}

static struct expression take_bytes(struct interpreter *cfi, uint64_t size)
{
	const uint8_t *start = cfi->at;

	cfi->at = start && size <= (uint64_t)(cfi->end - start) ? start + size : NULL;
	return (struct expression){ cfi->at ? start : NULL, cfi->at };
}

static uint64_t take_fixed(struct interpreter *cfi, size_t size)
{
	const uint8_t *bytes = take_bytes(cfi, size).at;
	uint64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static size_t column_of(const struct interpreter *cfi, uint64_t number)
{
	if (number == cfi->group->cie.return_address_register)
		return COLUMN_RETURN;
	if (number == native_machine.dwarf_fp)
		return TRACKED_FP;
	if (number == native_machine.dwarf_base)
		return TRACKED_BASE;
	return number == native_machine.dwarf_sp ? COLUMN_SP : COLUMN_OTHER;
}

/* Consume the next operation if it is @operation. */
static bool accept(struct expression *expression, uint8_t operation)
{
	if (!expression->at || expression->at == expression->end || *expression->at != operation)
		return false;
	expression->at++;
	return true;
}

/* The same for one of @count operations from @first on, whose place among them it yields. */
static bool accept_any(struct expression *expression, uint8_t first, uint8_t count, uint64_t *place)
{
	for (*place = 0; *place < count; ++*place)
		if (accept(expression, first + *place))
			return true;
	return false;
}

static bool accept_register(struct expression *expression, uint64_t *number, int64_t *offset)
{
	if (!accept_any(expression, DW_OP_breg0, DW_OP_breg31 - DW_OP_breg0 + 1, number))
		return false;
	*offset = (int64_t)read_leb128(&expression->at, expression->end, true);
	return expression->at;
}

/* What linkers write after the register: "+ (((ip & 15) >= THRESHOLD) << 3)". */
static bool accept_plt_test(struct expression *expression, int64_t *threshold)
{
	uint64_t number;
	int64_t offset;

	return accept_register(expression, &number, &offset) && !offset &&
	       accept(expression, DW_OP_lit15) && accept(expression, DW_OP_and) &&
	       accept_any(expression, DW_OP_lit0, 16, (uint64_t *)threshold) &&
	       accept(expression, DW_OP_ge) && accept(expression, DW_OP_lit3) &&
	       accept(expression, DW_OP_shl) && accept(expression, DW_OP_plus);
}

static struct cfa cfa_from_expression(struct expression expression)
{
	struct cfa cfa = { .kind = RULE_REGISTER };

	if (!accept_register(&expression, &cfa.base, &cfa.offset))
		return (struct cfa){ .kind = RULE_UNSUPPORTED };
	if (accept(&expression, DW_OP_deref)) {
		cfa.kind = RULE_DEREFERENCE;
		if (accept(&expression, DW_OP_plus_uconst))
			cfa.extra = (int64_t)read_leb128(&expression.at, expression.end, false);
	} else if (expression.at != expression.end) {
		cfa.kind = accept_plt_test(&expression, &cfa.extra) ? RULE_PLT : RULE_UNSUPPORTED;
	}
	if (expression.at != expression.end)
		cfa.kind = RULE_UNSUPPORTED;
	return cfa;
}

static struct column column_from_expression(struct expression expression)
{
	uint64_t number;
	int64_t offset;

	if (accept_register(&expression, &number, &offset) && number == native_machine.dwarf_fp &&
	    expression.at == expression.end)
		return (struct column){ SAVED_AT_FP, offset };
	return (struct column){ SAVED_NOWHERE, 0 };
}

/* For the instructions whose first operand is a register. False for any other. */
static bool take_column(struct interpreter *cfi, uint8_t operation, size_t which,
			struct column *column)
{
	*column = (struct column){ SAVED_NOWHERE, 0 };
	switch (operation) {
	case DW_CFA_offset:
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		column->where = SAVED_AT_CFA;
		column->offset = take_factored(cfi, operation == DW_CFA_offset_extended_sf);
		return true;
	case DW_CFA_restore:
	case DW_CFA_restore_extended:
		*column = cfi->initial.columns[which];
		return true;
	case DW_CFA_undefined:
		column->where = SAVED_UNDEFINED;
		return true;
	case DW_CFA_same_value:
		column->where = SAVED_UNCHANGED;
		return true;
	case DW_CFA_register:
		*column = (struct column){ SAVED_IN_REGISTER, (int64_t)take_unsigned(cfi) };
		return true;
	case DW_CFA_expression:
		*column = column_from_expression(take_bytes(cfi, take_unsigned(cfi)));
		return true;
	case DW_CFA_val_expression:
		take_bytes(cfi, take_unsigned(cfi));
		return true;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
	case DW_CFA_GNU_negative_offset_extended:
		take_unsigned(cfi);
		return true;
	default:
		return false;
	}
}

static void set_column(struct interpreter *cfi, uint8_t operation, uint64_t number)
{
	size_t which = column_of(cfi, number);

	if (!take_column(cfi, operation, which, &cfi->row.columns[which]))
		cfi->at = NULL;
	cfi->rule_is_fresh &= which == COLUMN_OTHER;
}

static void set_cfa_register(struct interpreter *cfi)
{
	cfi->row.plain.kind = RULE_REGISTER;
	cfi->row.plain.base = take_unsigned(cfi);
	cfi->row.is_computed = false;
	cfi->rule_is_fresh = false;
}

/* Carry out one instruction. Returns how many units of code it advances. */
static uint64_t execute(struct interpreter *cfi)
{
	uint8_t operation = *cfi->at++;

	if ((operation & PRIMARY_MASK) == DW_CFA_advance_loc)
		return operation & ~PRIMARY_MASK;
	if (operation & PRIMARY_MASK) {
		set_column(cfi, operation & PRIMARY_MASK, operation & ~PRIMARY_MASK);
		return 0;
	}
	switch (operation) {
	case DW_CFA_nop:
	case CFA_NEGATE_RA_STATE:
	case CFA_NEGATE_RA_STATE_WITH_PC:
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		return take_fixed(cfi, 1U << (operation - DW_CFA_advance_loc1));
	case DW_CFA_def_cfa:
		set_cfa_register(cfi);
		cfi->row.plain.offset = (int64_t)take_unsigned(cfi);
		break;
	case DW_CFA_def_cfa_sf:
		set_cfa_register(cfi);
		cfi->row.plain.offset = take_factored(cfi, true);
		break;
	case DW_CFA_def_cfa_register:
		set_cfa_register(cfi);
		break;
	case DW_CFA_def_cfa_offset:
		cfi->row.plain.offset = (int64_t)take_unsigned(cfi);
		break;
	case DW_CFA_def_cfa_offset_sf:
		cfi->row.plain.offset = take_factored(cfi, true);
		break;
	case DW_CFA_def_cfa_expression:
		cfi->row.computed = cfa_from_expression(take_bytes(cfi, take_unsigned(cfi)));
		cfi->row.is_computed = true;
		cfi->rule_is_fresh = false;
		break;
	case DW_CFA_set_loc:
		/* Valid, but no compiler or assembler writes it. */
		cfi->row = (struct row){};
		cfi->at = cfi->end;
		cfi->rule_is_fresh = false;
		break;
	case DW_CFA_remember_state:
		if (cfi->nr_remembered == MAX_REMEMBERED)
			cfi->at = NULL;
		else
			cfi->remembered[cfi->nr_remembered++] = cfi->row;
		break;
	case DW_CFA_restore_state:
		if (!cfi->nr_remembered)
			cfi->at = NULL;
		else
			cfi->row = cfi->remembered[--cfi->nr_remembered];
		cfi->rule_is_fresh = false;
		break;
	case DW_CFA_GNU_args_size:
		take_unsigned(cfi);
		break;
	default:
		set_column(cfi, operation, take_unsigned(cfi));
	}
	return 0;
}

static bool is_short(int64_t value)
{
	return value >= INT16_MIN && value <= INT16_MAX;
}

static bool is_int(int64_t value)
{
	return value >= INT32_MIN && value <= INT32_MAX;
}

/* A return address that has not been saved is still in the link register. */
static struct column return_column(const struct interpreter *cfi)
{
	struct column link = cfi->row.columns[COLUMN_RETURN];

	if (link.where != SAVED_UNCHANGED)
		return link;
	return (struct column){ SAVED_IN_REGISTER,
				(int64_t)cfi->group->cie.return_address_register };
}

static bool can_be_followed(const struct row *row, const struct cfa *cfa, const struct column *link)
{
	/* longjmp() and its like give the stack pointer a rule of its own. */
	if (cfa->kind == RULE_NONE || cfa->kind == RULE_UNSUPPORTED ||
	    row->columns[COLUMN_SP].where != SAVED_UNCHANGED ||
	    cfa->base >= native_machine.nr_dwarf_registers || !is_int(cfa->offset) ||
	    !is_short(cfa->extra))
		return false;
	if (link->where == SAVED_IN_REGISTER)
		return (uint64_t)link->offset < native_machine.nr_dwarf_registers;
	return link->where == SAVED_AT_CFA && is_int(link->offset);
}

static struct unwind_rule rule_of(const struct interpreter *cfi)
{
	const struct row *row = &cfi->row;
	const struct cfa *cfa = row->is_computed ? &row->computed : &row->plain;
	const struct column link = return_column(cfi);
	struct unwind_rule rule = {
		.kind = cfa->kind,
		.base = cfa->base,
		.cfa_offset = (int32_t)cfa->offset,
		.extra = (int16_t)cfa->extra,
		.return_at = link.where,
		.return_offset = (int32_t)link.offset,
	};

	if (!cfi->at)
		return (struct unwind_rule){ .kind = RULE_UNSUPPORTED };
	/* Code that switches stacks calls itself a signal frame too, to quiet debuggers. */
	if (cfi->group->is_signal && cfa->kind == RULE_DEREFERENCE &&
	    cfa->base == native_machine.dwarf_sp && rule.return_at == SAVED_NOWHERE)
		return (struct unwind_rule){ .kind = RULE_SIGNAL };
	if (rule.return_at == SAVED_UNDEFINED)
		return (struct unwind_rule){ .kind = RULE_END };
	if (!can_be_followed(row, cfa, &link))
		return (struct unwind_rule){ .kind = RULE_UNSUPPORTED };
	for (size_t i = 0; i < NR_TRACKED; i++) {
		const struct column *column = &row->columns[i];
		bool known = column->where <= SAVED_AT_FP && is_int(column->offset);

		rule.saved_at[i] = known ? column->where : SAVED_NOWHERE;
		rule.saved_offset[i] = (int32_t)(known ? column->offset : 0);
	}
	return rule;
}

/* Most rows follow a push or a pop, and need only a new offset. */
static void update_rule(struct interpreter *cfi)
{
	int64_t offset = cfi->row.plain.offset;

	if (cfi->rule_is_fresh && cfi->at && is_int(offset)) {
		cfi->rule.cfa_offset = (int32_t)offset;
		return;
	}
	cfi->rule = rule_of(cfi);
	cfi->rule_is_fresh = cfi->rule.kind == RULE_REGISTER && !cfi->row.is_computed;
}

/* Find the row with which each entry of the group begins. False if that is invalid. */
static bool begin_group(struct interpreter *cfi)
{
	cfi->at = cfi->group->cie.initial_instructions;
	cfi->end = cfi->group->cie.initial_instructions_end;
	cfi->row = (struct row){};
	cfi->initial = cfi->row;
	cfi->nr_remembered = 0;
	while (cfi->at && cfi->at < cfi->end)
		execute(cfi);
	cfi->initial = cfi->row;
	return cfi->at;
}

/* Only a machine with a link register has such a rule at a function's entry. */
static bool has_no_frame(const struct unwind_rule *rule)
{
	return !rule->cfa_offset && rule->kind == RULE_REGISTER &&
	       rule->base == native_machine.dwarf_sp && rule->return_at == SAVED_IN_REGISTER &&
	       !native_machine.entry_cfa_offset;
}

/* False if its instructions are invalid. One that builds a frame and never drops it may lag. */
static bool add_entry(struct interpreter *cfi, const struct frame_entry *entry,
		      struct rule_ranges *ranges, struct extents *lagging)
{
	uint64_t address = entry->start;
	bool builds_frame = false, is_exact = false, omits_push = false;

	cfi->at = entry->instructions;
	cfi->end = entry->instructions_end;
	cfi->row = cfi->initial;
	cfi->nr_remembered = 0;
	cfi->rule_is_fresh = false;
	while (address < entry->end && ranges->count <= cfi->limit) {
		uint64_t length = 0, left = entry->end - address;

		while (!length && cfi->at && cfi->at < cfi->end)
			length = execute(cfi) * cfi->group->cie.code_alignment_factor;
		length = MIN(length ?: left, left);
		update_rule(cfi);
		rule_ranges_add(ranges, address, address + length, &cfi->rule);
		is_exact |= has_no_frame(&cfi->rule) ? builds_frame : address == entry->start;
		omits_push |= lagging_omits_push(&cfi->rule);
		builds_frame = !has_no_frame(&cfi->rule);
		address += length;
	}
	if (lagging && (omits_push || (builds_frame && !is_exact)))
		list_add(lagging, (struct extent){ entry->start, entry->end });
	return cfi->at;
}

int cfi_add_rules(struct frame_reader *reader, struct rule_ranges *ranges, size_t limit,
		  struct cfi_damage *damage)
{
	struct interpreter cfi = { .group = &reader->group, .limit = limit };
	struct frame_entry entry;
	struct {
		struct frame_entry *items;
		size_t count;
	} entries = {};
	int error;

	/* The linker leaves the entries of discarded functions at 0. */
	while ((error = frame_reader_next(reader, &entry)) > 0)
		if (entry.start)
			list_add(&entries, entry);
	/* There are ten times as many rules to sort. */
	list_sort_by_key(&entries);
	for (size_t i = 0; i < entries.count && !error; i++) {
		entry = entries.items[i];
		if ((!i || entry.group_offset != reader->group.offset) &&
		    (frame_reader_load_group(reader, entry.group_offset) || !begin_group(&cfi))) {
			reader->offset = entry.group_offset;
			error = -1;
		} else if (!add_entry(&cfi, &entry, ranges, damage->lagging) &&
			   !damage->entries++) {
			damage->address = entry.start;
		}
	}
	free(entries.items);
	return error;
}
