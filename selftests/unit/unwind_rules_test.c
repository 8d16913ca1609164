// SPDX-License-Identifier: GPL-2.0-only
/*
 * Our unwind rules against libdw's, and those that we work out from instructions against the
 * compiler's. With arguments, it checks those files instead of its own choice.
 */
#include <dwarf.h>
#include <gelf.h>
#include <inttypes.h>

#include "elf/machine.h"
#include "read_elf.h"
#include "rule_subjects.h"
#include "tap.h"
#include "unwind/cfi.h"
#include "unwind/gaps.h"
#include "unwind/lagging.h"

#define MAX_SHOWN 4

/* libcrypto has much hand-written assembly. */
static char *own_choice[] = { LIBRARIES "libc.so.6",
			      LIBRARIES "libstdc++.so.6",
			      LIBRARIES "libgcc_s.so.1",
			      LIBRARIES "libcrypto.so.3",
			      LIBRARIES "libsqlite3.so.0",
			      MORE_SUBJECTS,
			      NULL };
static char **paths = own_choice;

struct subject {
	struct image *image;
	struct rule_ranges rules;
	struct extents lagging;
	Dwarf_CFI *cfi;
	size_t compared, wrong, unsupported;
};

static bool subject_open(struct subject *subject, const char *path)
{
	struct cfi_damage damage = { .lagging = &subject->lagging };
	struct frame_reader reader;
	const char *problem;

	subject->image = image_open(path, path, &problem);
	subject->rules.set = rule_set_new();
	if (!CHECK(subject->image) ||
	    !CHECK(frame_reader_open(&reader, image_elf(subject->image), false) > 0))
		return false;
	CHECK(!cfi_add_rules(&reader, &subject->rules, SIZE_MAX, &damage) && !damage.entries);
	rule_ranges_sort(&subject->rules);
	subject->cfi = dwarf_getcfi_elf(image_elf(subject->image));
	return CHECK(subject->cfi);
}

static void subject_close(struct subject *subject)
{
	if (subject->cfi)
		dwarf_cfi_end(subject->cfi);
	if (subject->image)
		image_close(subject->image);
	extents_free(&subject->lagging);
	rule_ranges_free(&subject->rules);
	rule_set_free(subject->rules.set);
}

static const struct unwind_rule *rule_at(const struct rule_ranges *ranges, uint64_t address)
{
	const struct rule_range *range = rule_ranges_find(ranges, address);

	return rule_set_at(ranges->set, range ? range->rule : 0);
}

static void count(struct subject *subject, bool agree, uint64_t address,
		  const struct unwind_rule *ours, const struct unwind_rule *theirs)
{
	subject->compared++;
	if (!agree && subject->wrong++ < MAX_SHOWN)
		printf("# %s at 0x%" PRIx64 ": kind %d, r%d%+d; wanted kind %d, r%d%+d\n",
		       image_name(subject->image), address, ours->kind, ours->base,
		       ours->cfa_offset, theirs->kind, theirs->base, theirs->cfa_offset);
}

/* Returns an enum saved_at, or -1 if libdw calls the register undefined. */
static int libdw_column(Dwarf_Frame *frame, int number, int32_t *offset)
{
	Dwarf_Op room[3], *ops;
	size_t length;

	*offset = 0;
	if (dwarf_frame_register(frame, number, room, &ops, &length))
		return SAVED_NOWHERE;
	if (!length)
		return ops ? -1 : SAVED_UNCHANGED;
	if (length == 1 && ops->atom == DW_OP_regx) {
		*offset = (int32_t)ops->number;
		return SAVED_IN_REGISTER;
	}
	if (ops->atom != DW_OP_call_frame_cfa || length > 2 ||
	    (int32_t)ops[length - 1].number != (int64_t)ops[length - 1].number)
		return SAVED_NOWHERE;
	*offset = (int32_t)ops[length - 1].number;
	if (length == 1 || ops[1].atom == DW_OP_plus_uconst)
		return SAVED_AT_CFA;
	return ops[1].atom == DW_OP_breg0 + native_machine.dwarf_fp ? SAVED_AT_FP : SAVED_NOWHERE;
}

static struct unwind_rule libdw_cfa(Dwarf_Frame *frame)
{
	struct unwind_rule rule = { .kind = RULE_UNSUPPORTED };
	Dwarf_Op *ops;
	size_t length;

	if (dwarf_frame_cfa(frame, &ops, &length) || !length)
		return rule;
	rule.base = ops->atom == DW_OP_bregx ? ops->number : ops->atom - DW_OP_breg0;
	rule.cfa_offset = (int32_t)(ops->atom == DW_OP_bregx ? ops->number2 : ops->number);
	if (length == 1) {
		rule.kind = RULE_REGISTER;
	} else if (ops[1].atom == DW_OP_deref &&
		   (length == 2 || (length == 3 && ops[2].atom == DW_OP_plus_uconst))) {
		rule.kind = RULE_DEREFERENCE;
		rule.extra = (int16_t)(length == 3 ? ops[2].number : 0);
	} else if (length == 9 && ops[5].atom == DW_OP_ge) {
		rule.kind = RULE_PLT;
		rule.extra = (int16_t)(ops[4].atom - DW_OP_lit0);
	}
	return rule;
}

static struct unwind_rule libdw_rule(Dwarf_Frame *frame)
{
	const uint32_t tracked[] = { native_machine.dwarf_fp, native_machine.dwarf_base };
	struct unwind_rule rule = libdw_cfa(frame);
	bool is_signal;
	int link = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	int where = libdw_column(frame, link, &rule.return_offset);

	if (where == SAVED_UNCHANGED && link < (int)native_machine.nr_dwarf_registers) {
		where = SAVED_IN_REGISTER;
		rule.return_offset = link;
	}
	if (is_signal && rule.kind == RULE_DEREFERENCE && where == SAVED_NOWHERE)
		return (struct unwind_rule){ .kind = RULE_SIGNAL };
	if (where < 0)
		return (struct unwind_rule){ .kind = RULE_END };
	if (rule.kind == RULE_UNSUPPORTED || rule.base >= native_machine.nr_dwarf_registers ||
	    (where != SAVED_AT_CFA && where != SAVED_IN_REGISTER))
		return (struct unwind_rule){ .kind = RULE_UNSUPPORTED };
	rule.return_at = where;
	for (size_t i = 0; i < NR_TRACKED; i++) {
		where = libdw_column(frame, (int)tracked[i], &rule.saved_offset[i]);
		/* libdw's defaults for x86-64 leave out rbx, so it calls an untouched one undefined. */
		rule.saved_at[i] = where < 0 ? SAVED_UNCHANGED : where;
		if (where > SAVED_AT_FP) {
			rule.saved_at[i] = SAVED_NOWHERE;
			rule.saved_offset[i] = 0;
		}
	}
	return rule;
}

/* Returns where libdw's row ends, or 0 if it has none. */
static uint64_t compare_at(struct subject *subject, uint64_t address)
{
	const struct unwind_rule *ours = rule_at(&subject->rules, address);
	struct unwind_rule theirs = { .kind = RULE_NONE };
	Dwarf_Frame *frame __free = NULL;
	Dwarf_Addr end = 0;

	if (!dwarf_cfi_addrframe(subject->cfi, address, &frame)) {
		dwarf_frame_info(frame, NULL, &end, NULL);
		theirs = libdw_rule(frame);
	}
	/* Those make a sample undecided, and never wrong. */
	if (ours->kind == RULE_UNSUPPORTED && theirs.kind != RULE_NONE)
		subject->unsupported++;
	else
		count(subject, !memcmp(ours, &theirs, sizeof(theirs)), address, ours, &theirs);
	return end;
}

/* At each of libdw's rows and of ours, and at both ends of each stretch between ours. */
static void compare_with_libdw(struct subject *subject)
{
	uint64_t end = 0;

	for (size_t i = 0; i < subject->rules.count; i++) {
		const struct rule_range *range = &subject->rules.items[i];

		if (end != range->start) {
			compare_at(subject, end);
			compare_at(subject, range->start - 1);
		}
		end = range->start + range->size;
		for (uint64_t at = range->start; at < end;) {
			uint64_t next = compare_at(subject, at);

			at = next > at ? next : end;
		}
	}
	compare_at(subject, end);
}

static void rules_are_libdws(void)
{
	for (char **path = paths; *path; path++) {
		struct subject subject __cleanup(subject_close) = {};

		if (subject_open(&subject, *path))
			compare_with_libdw(&subject);
		printf("# %s: %zu rows, %zu differ, %zu unsupported\n", *path, subject.compared,
		       subject.wrong, subject.unsupported);
		CHECK(subject.compared && !subject.wrong);
		CHECK(subject.unsupported * 100 <= subject.compared);
	}
}

/* A copy in which no section is called .eh_frame. */
static struct image *without_unwind_data(const struct image *image)
{
	size_t size;
	const Elf64_Ehdr *file = (void *)elf_rawfile(image_elf(image), &size);
	const Elf64_Shdr *names = (Elf64_Shdr *)((char *)file + file->e_shoff) + file->e_shstrndx;
	const char *name = memmem((char *)file + names->sh_offset, names->sh_size, ".eh_frame",
				  sizeof(".eh_frame"));
	int fd __close = file_holding(file, size);
	char *path __free = xformat("/proc/self/fd/%d", fd);
	const char *problem;

	CHECK(pwrite(fd, "_", 1, name - (char *)file) == 1);
	return image_open(path, "stripped", &problem);
}

/* Compilers note a saved register late and a restored one never, so only the places can be held. */
static bool frames_agree(const struct unwind_rule *ours, const struct unwind_rule *theirs,
			 uint64_t address)
{
	bool pushed = theirs->kind == RULE_PLT && (int)(address % 16) >= theirs->extra;

	for (size_t i = 0; i < NR_TRACKED; i++)
		if (ours->saved_at[i] == SAVED_AT_CFA && theirs->saved_at[i] == SAVED_AT_CFA &&
		    ours->saved_offset[i] != theirs->saved_offset[i])
			return false;
	if (ours->return_at == theirs->return_at && ours->return_offset != theirs->return_offset)
		return false;
	return (ours->base == theirs->base ? ours->cfa_offset : ours->extra) ==
	       theirs->cfa_offset + 8 * pushed;
}

static void compare_with_compiler(struct subject *subject)
{
	struct rule_ranges found __cleanup(rule_ranges_free) = { .set = subject->rules.set };
	struct image *stripped = without_unwind_data(subject->image);

	gaps_add_rules(stripped, &found);
	for (size_t i = 0; i < found.count; i++) {
		const struct rule_range *range = &found.items[i];
		const struct unwind_rule *ours = rule_set_at(found.set, range->rule);

		for (uint64_t at = range->start; at < range->start + range->size; at++) {
			const struct unwind_rule *theirs = rule_at(&subject->rules, at);
			/* Beside a frame pointer, ours may know the stack's depth too. */
			bool comparable = theirs->base == ours->base ||
					  (theirs->base == native_machine.dwarf_sp && ours->extra);

			if ((theirs->kind == RULE_REGISTER || theirs->kind == RULE_PLT) &&
			    ours->kind == RULE_REGISTER && comparable)
				count(subject, frames_agree(ours, theirs, at), at, ours, theirs);
		}
	}
	image_close(stripped);
}

static void rules_from_instructions_are_the_compilers(void)
{
	for (char **path = paths; *path; path++) {
		struct subject subject __cleanup(subject_close) = {};

		if (subject_open(&subject, *path))
			compare_with_compiler(&subject);
		printf("# %s: %zu bytes, %zu differ\n", *path, subject.compared, subject.wrong);
		/* The data itself is wrong in places: glibc's mpn functions push with no note of it. */
		CHECK(subject.compared && subject.wrong * 1000 <= subject.compared);
	}
}

static void mend(struct subject *subject)
{
	struct rule_ranges mended __cleanup(rule_ranges_free) = { .set = subject->rules.set };

	for (size_t i = 0; i < subject->rules.count; i++)
		list_add(&mended, subject->rules.items[i]);
	lagging_mend_rules(subject->image, &subject->lagging, &mended);
	for (size_t i = 0; i < mended.count; i++) {
		const struct rule_range *range = &mended.items[i];
		const struct unwind_rule *ours = rule_set_at(mended.set, range->rule);
		const struct unwind_rule *theirs = rule_at(&subject->rules, range->start);

		CHECK(!lagging_omits_push(ours));
		if (!lagging_omits_push(theirs))
			count(subject, ours == theirs, range->start, ours, theirs);
	}
}

static void exact_data_is_not_mended(void)
{
	for (char **path = paths; *path; path++) {
		struct subject subject __cleanup(subject_close) = {};

		if (subject_open(&subject, *path))
			mend(&subject);
		printf("# %s: %zu functions searched, %zu of %zu rows changed\n", *path,
		       subject.lagging.count, subject.wrong, subject.compared);
		/* Hand-written data does lag in places. */
		CHECK(subject.compared && subject.wrong * 100 <= subject.compared);
	}
}

int main(int argc, char **argv)
{
	if (argc > 1)
		paths = argv + 1;
	RUN(rules_are_libdws);
	RUN(rules_from_instructions_are_the_compilers);
	RUN(exact_data_is_not_mended);
	return tap_done();
}
