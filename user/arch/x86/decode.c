// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "arch/x86/zydis.h"
#include "bpf/arch/x86/nops.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
/* The prefixes es, cs, ss, ds and lock. */
#define REFUSED_PREFIXES "\x26\x2e\x36\x3e\xf0"
#define OPERAND_SIZE_PREFIX 0x66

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
	if (ZYAN_FAILED(ZydisCalcAbsoluteAddress(&x86(insn)->decoded, operand, insn->address,
						 &address)))
		return;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		insn->memory = address;
	else
		insn->target = address;
}

bool decode_bytes(const void *bytes, size_t size, uint64_t address, struct instruction *insn)
{
	struct x86_details *details = (void *)insn->details;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!size || ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &details->decoded,
							details->operands)))
		return false;
	insn->image = NULL;
	insn->address = address;
	insn->length = details->decoded.length;
	insn->next = address + insn->length;
	insn->flow = flow_of(&x86(insn)->decoded);
	insn->target = 0;
	insn->memory = 0;
	for (int i = 0; i < x86(insn)->decoded.operand_count_visible; i++)
		resolve_operand(insn, &x86(insn)->operands[i]);
	return true;
}

bool decode(const struct image *image, uint64_t address, uint64_t end, struct instruction *insn)
{
	uint64_t size = address < end ? MIN(end - address, ZYDIS_MAX_INSTRUCTION_LENGTH) : 0;
	const void *bytes = NULL;

	while (size && !(bytes = image_bytes(image, address, size, NULL)))
		size--;
	if (!decode_bytes(bytes, size, address, insn))
		return false;
	insn->image = image;
	return true;
}

ZydisRegister x86_register(const struct instruction *insn, int index)
{
	const ZydisDecodedOperand *operand = &x86(insn)->operands[index];

	if (index >= x86(insn)->decoded.operand_count ||
	    operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return ZYDIS_REGISTER_NONE;
	return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
}

bool decode_moves_stack(const struct instruction *insn)
{
	for (int i = 0; i < x86(insn)->decoded.operand_count; i++)
		if (x86_register(insn, i) == ZYDIS_REGISTER_RSP &&
		    (x86(insn)->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			return true;
	return false;
}

bool decode_is_nop(const struct instruction *insn)
{
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_NOP;
}

bool decode_is_comparison(const struct instruction *insn)
{
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_CMP;
}

bool decode_only_computes_address(const struct instruction *insn)
{
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_LEA;
}

bool decode_is_trivial(const struct instruction *insn)
{
	ZydisInstructionCategory category = x86(insn)->decoded.meta.category;

	if (decode_is_nop(insn) || x86_mnemonic(insn) == ZYDIS_MNEMONIC_ENDBR64)
		return true;
	for (int i = 0; i < x86(insn)->decoded.operand_count; i++)
		if (x86(insn)->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
			return false;
	return category == ZYDIS_CATEGORY_DATAXFER || category == ZYDIS_CATEGORY_BROADCAST ||
	       category == ZYDIS_CATEGORY_LOGICAL || category == ZYDIS_CATEGORY_LOGICAL_FP;
}

/* glibc jumps over a lock prefix while a process has one thread. */
unsigned int decode_optional_prefix(const struct instruction *insn)
{
	return x86(insn)->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK ? 1 : 0;
}

bool decode_can_probe(const struct instruction *insn)
{
	const ZydisDecodedInstruction *decoded = &x86(insn)->decoded;

	/* The kernel misreads the vector encodings, and a single step would show in the flags. */
	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || insn->flow == FLOW_STOP ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_PUSHFQ ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ ||
	    (insn->flow == FLOW_RETURN && decoded->mnemonic != ZYDIS_MNEMONIC_RET))
		return false;
	/* Linux 6.12 carries out a probed call without the shadow stack, which kills the process. */
	if (insn->flow == FLOW_CALL && image_allows_shadow_stack(insn->image) &&
	    arch_has_shadow_stacks())
		return false;
	/* Some kernels turn a probe here into a call, which overwrites the red zone. */
	if (decode_is_nop(insn) && decoded->length == 5)
		return false;
	/* The kernel refuses the rest. */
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

		if (strchr(REFUSED_PREFIXES, prefix) ||
		    (prefix == OPERAND_SIZE_PREFIX && insn->target))
			return false;
	}
	return true;
}

bool x86_is_emulated(const struct instruction *insn)
{
	const ZydisDecodedInstruction *decoded = &x86(insn)->decoded;

	return insn->target || (decode_is_nop(insn) && decoded->length == 1) ||
	       (decoded->mnemonic == ZYDIS_MNEMONIC_PUSH && (decoded->opcode & 0xf8) == 0x50 &&
		(decoded->length == 1 || decoded->raw.prefixes[0].value == 0x41));
}

uint64_t decode_address_named(const struct instruction *insn)
{
	for (int i = 0; image_is_fixed(insn->image) && i < x86(insn)->decoded.operand_count_visible;
	     i++)
		if (x86(insn)->operands[i].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !insn->target &&
		    x86_mnemonic(insn) != ZYDIS_MNEMONIC_CMP)
			return x86(insn)->operands[i].imm.value.u;
	return insn->target ?: insn->memory;
}

bool decode_takes_address(const struct instruction *insn, uint64_t *address)
{
	const ZydisDecodedOperand *from = &x86(insn)->operands[1];

	if (x86_mnemonic(insn) == ZYDIS_MNEMONIC_LEA)
		*address = insn->memory;
	else if (x86_mnemonic(insn) == ZYDIS_MNEMONIC_MOV &&
		 from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && image_is_fixed(insn->image))
		*address = from->imm.value.u;
	else
		return false;
	return true;
}

/* Not followed: the resolvers that choose the vDSO here look it up by name, which shows. */
bool decode_returns_variable(const struct instruction *insn __maybe_unused)
{
	return false;
}

uint64_t decode_entry_point(const struct image *image, uint64_t address, uint64_t end)
{
	struct instruction mark, next;

	if (decode(image, address, end, &mark) && x86_mnemonic(&mark) == ZYDIS_MNEMONIC_ENDBR64 &&
	    decode(image, mark.next, end, &next) && next.flow == FLOW_ON && x86_is_emulated(&next))
		return mark.next;
	return decode_probe_point(image, address, end);
}

/* As leads_to_breakpoint() does in the BPF program. */
uint64_t decode_skip_unprobed_nops(const struct image *image, uint64_t address)
{
	for (int i = 0; i < MAX_SKIPPED_NOPS; i++) {
		const void *bytes = image_bytes(image, address, sizeof(uint32_t), NULL);
		uint32_t code = 0;

		if (bytes)
			memcpy(&code, bytes, sizeof(code));
		address += skipped_nop_length(code);
	}
	return address;
}

uint64_t decode_stub_slot(const struct image *image, uint64_t address)
{
	struct instruction insn;

	if (decode(image, address, UINT64_MAX, &insn) &&
	    x86_mnemonic(&insn) == ZYDIS_MNEMONIC_ENDBR64)
		address = insn.next;
	return decode(image, address, UINT64_MAX, &insn) && insn.flow == FLOW_JUMP ? insn.memory
										   : 0;
}

struct extent decode_stub_around(const struct instruction *jump)
{
	const void *before =
		image_bytes(jump->image, jump->address - strlen(ENDBR64), strlen(ENDBR64), NULL);
	bool marked = before && !memcmp(before, ENDBR64, strlen(ENDBR64));

	return (struct extent){ jump->address - (marked ? strlen(ENDBR64) : 0), jump->next };
}
