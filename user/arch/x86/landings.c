// SPDX-License-Identifier: GPL-2.0-only
/*
 * A longjmp, an unwinder and a switch of fibers have no symbols in a stripped or
 * static file, so they are found by what they do: load the stack pointer from
 * somewhere other than their own frame, then jump or return without restoring it.
 */
#include "arch/search.h"
#include "arch/x86/zydis.h"

/* swapcontext() has the longest way from its load to its ret. */
#define MAX_LANDING_LENGTH 96
/* Larger leaf functions that save and load the stack pointer are only aligning it. */
#define MAX_SWITCH_SIZE 640

/* A longjmp restores six registers before the stack pointer, each in 3 to 7 bytes. */
#define MIN_RESTORED 4
#define MAX_RESTORE_BYTES 56
#define MAX_LOADS_AFTER 8

#define MOV_TO_RM 0x89
#define MOV_FROM_RM 0x8b
#define RSP_NUMBER 4

static bool is_frame_register(ZydisRegister reg)
{
	return reg == ZYDIS_REGISTER_RBP || reg == ZYDIS_REGISTER_RSP;
}

static bool loads_stack_pointer(const struct instruction *insn)
{
	const ZydisDecodedOperand *from = &x86(insn)->operands[1];

	if (x86_mnemonic(insn) != ZYDIS_MNEMONIC_MOV || x86_register(insn, 0) != ZYDIS_REGISTER_RSP)
		return false;
	if (from->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return !is_frame_register(from->mem.base);
	/* The dynamic loader's trampolines keep their frame in rbx. */
	return !is_frame_register(x86_register(insn, 1)) &&
	       x86_register(insn, 1) != ZYDIS_REGISTER_RBX;
}

static bool reads_stack_pointer(const struct instruction *insn)
{
	if (x86_register(insn, 0) == ZYDIS_REGISTER_RSP)
		return false;
	if (x86_mnemonic(insn) == ZYDIS_MNEMONIC_LEA)
		return x86(insn)->operands[1].mem.base == ZYDIS_REGISTER_RSP &&
		       x86(insn)->operands[1].mem.disp.value > 0;
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_MOV &&
	       x86_register(insn, 1) == ZYDIS_REGISTER_RSP;
}

/* As after a variable-length array. */
static bool restores_own_frame(const struct instruction *insn)
{
	if (x86_mnemonic(insn) == ZYDIS_MNEMONIC_LEAVE)
		return true;
	if (x86_register(insn, 0) != ZYDIS_REGISTER_RSP)
		return false;
	return x86_register(insn, 1) == ZYDIS_REGISTER_RBP ||
	       (x86_mnemonic(insn) == ZYDIS_MNEMONIC_LEA &&
		x86(insn)->operands[1].mem.base == ZYDIS_REGISTER_RBP);
}

/* As OCaml raises: the stack pointer comes from the head of a list, which is then popped. */
static bool pops_handler(const struct instruction *load, uint64_t end)
{
	const ZydisDecodedOperand *head = &x86(load)->operands[1], *popped;
	struct instruction pop;

	if (!decode(load->image, load->next, end, &pop) || x86_mnemonic(&pop) != ZYDIS_MNEMONIC_POP)
		return false;
	popped = &x86(&pop)->operands[0];
	if (head->type != ZYDIS_OPERAND_TYPE_MEMORY)
		return x86_register(&pop, 0) == x86_register(load, 1);
	return popped->type == head->type && popped->mem.base == head->mem.base &&
	       popped->mem.disp.value == head->mem.disp.value;
}

/* What the function as a whole does. */
struct shape {
	bool calls;
	bool saves_stack_pointer;
	/* Its first instruction that may not go on to the next. */
	uint64_t first_turn;
};

static void add_landing(const struct image *image, const struct instruction *load,
			struct extent function, struct shape shape, struct sites *sites)
{
	bool raises = pops_handler(load, function.end);
	bool switches = !raises && !shape.calls && shape.saves_stack_pointer &&
			function.end - function.start <= MAX_SWITCH_SIZE;
	/* __builtin_eh_return(), where there are no shadow stacks to forbid a ret. */
	bool unwinds = x86_register(load, 1) == ZYDIS_REGISTER_RCX;
	bool from_memory = x86(load)->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY;
	bool lands_by_return =
		raises || (!shape.saves_stack_pointer && (!shape.calls || from_memory));
	uint64_t at = load->next;
	struct instruction insn;

	for (int i = 0; i < MAX_LANDING_LENGTH && decode(image, at, function.end, &insn); i++) {
		bool jumps = insn.flow == FLOW_JUMP && !insn.target;

		at = insn.flow == FLOW_JUMP && insn.target > at ? insn.target : insn.next;
		if (insn.flow == FLOW_CALL || insn.flow == FLOW_STOP || restores_own_frame(&insn) ||
		    (insn.target && insn.flow == FLOW_JUMP && insn.target <= insn.address))
			return;
		if (!jumps && insn.flow != FLOW_RETURN)
			continue;
		if (switches) {
			sites_add(sites, image, load->address, PROBE_FIBER_SWITCH);
			return;
		}
		if (decode_can_probe(&insn) && jumps)
			sites_add(sites, image, insn.address, PROBE_UNWIND_JUMP);
		else if (decode_can_probe(&insn) && ((unwinds && i < 2) || lands_by_return))
			sites_add(sites, image, insn.address, PROBE_UNWIND_RET);
		/* setcontext() has one ending for shadow stacks, and another. */
		if (raises || shape.calls || shape.saves_stack_pointer)
			return;
	}
}

/*
 * Unwinders write to the stack that they will resume before they load its pointer, so they are met
 * at their entry. Other functions may be called often and seldom leave this way.
 */
static void add_start(const struct instruction *load, struct extent function, struct shape shape,
		      struct sites *sites)
{
	bool unwinds = shape.calls && x86_register(load, 1) == ZYDIS_REGISTER_RCX;
	uint64_t start = unwinds || shape.first_turn > load->address
				 ? decode_entry_point(load->image, function.start, function.end)
				 : decode_probe_point(load->image, load->address, load->next);

	if (start)
		sites_add(sites, load->image, start, PROBE_UNWIND_START);
}

void arch_find_landings(const struct image *image, struct extent function, struct sites *sites)
{
	struct sites loads __cleanup(sites_free) = {};
	struct shape shape = {};
	struct instruction insn;

	for (uint64_t at = function.start; decode(image, at, function.end, &insn); at = insn.next) {
		shape.calls |= insn.flow == FLOW_CALL;
		shape.saves_stack_pointer |= reads_stack_pointer(&insn) && !loads.count;
		if (!shape.first_turn && insn.flow != FLOW_ON)
			shape.first_turn = at;
		if (loads_stack_pointer(&insn))
			sites_add(&loads, image, at, 0);
	}
	for (size_t i = 0; i < loads.count; i++) {
		size_t before = sites->count;

		if (!decode(image, loads.items[i].address, function.end, &insn))
			continue;
		add_landing(image, &insn, function, shape, sites);
		if (sites->count > before && sites->items[before].actions != PROBE_FIBER_SWITCH)
			add_start(&insn, function, shape, sites);
	}
}

static bool restores_register(const struct instruction *insn)
{
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_MOV && x86_register(insn, 0) &&
	       x86(insn)->decoded.operand_width == 64 &&
	       x86(insn)->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY;
}

/* Where the loads of registers that begin at @at end, if they do not reach @end. */
static uint64_t skip_restores(const struct image *image, uint64_t at, uint64_t end, int *count)
{
	struct instruction insn;

	for (*count = 0; decode(image, at, end, &insn) && restores_register(&insn); at = insn.next)
		++*count;
	return at;
}

/*
 * musl's longjmp has neither a size nor unwind information, so nothing says where its instructions
 * start. Only a whole longjmp is believed: a row of loads, that of the stack pointer, and a jump.
 */
static struct extent bare_longjmp_at(const struct image *image, uint64_t load)
{
	struct instruction insn;
	uint64_t last;
	int count;

	if (!decode(image, load, UINT64_MAX, &insn) || !loads_stack_pointer(&insn))
		return (struct extent){};
	last = skip_restores(image, insn.next, UINT64_MAX, &count);
	if (count > MAX_LOADS_AFTER || !decode(image, last, UINT64_MAX, &insn) ||
	    insn.flow != FLOW_JUMP || insn.target)
		return (struct extent){};
	for (uint64_t at = load - MAX_RESTORE_BYTES; at < load; at++)
		if (skip_restores(image, at, load, &count) == load && count >= MIN_RESTORED)
			return (struct extent){ load, insn.next };
	return (struct extent){};
}

struct search {
	const struct image *image;
	struct extents *candidates;
};

/* REX.W, a mov, and rsp as its destination. */
static bool may_load_stack_pointer(const uint8_t *code)
{
	if (code[1] == MOV_TO_RM)
		return (code[0] & 0xf9) == 0x48 && (code[2] & 0xc7) == (0xc0 | RSP_NUMBER) &&
		       (code[0] != 0x48 || code[2] != 0xec);
	return code[1] == MOV_FROM_RM && (code[0] & 0xfc) == 0x48 &&
	       (code[2] >> 3 & 7) == RSP_NUMBER;
}

static void search_bytes(void *context, const uint8_t *code, uint64_t address, size_t size)
{
	struct search *search = context;

	for (size_t at = 0; at + 3 <= size; at++) {
		struct extent function;

		if (!may_load_stack_pointer(code + at))
			continue;
		function = image_extent_at(search->image, address + at);
		list_add(search->candidates,
			 function.end ? function : bare_longjmp_at(search->image, address + at));
	}
}

void arch_find_stack_loaders(const struct image *image, struct extents *candidates)
{
	struct search search = { image, candidates };

	image_walk_code(image, search_bytes, &search);
}
