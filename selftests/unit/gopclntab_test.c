// SPDX-License-Identifier: GPL-2.0-only
/* Go's tables, as selftests/targets/go/tiny.S spells them out, and damaged. */
#include <libgen.h>

#include "elf/machine.h"
#include "read_elf.h"
#include "tap.h"

#define MAGIC "\xf1\xff\xff\xff"

static char original[8192], damaged[sizeof(original)];
static size_t size, header;
/* The tables count code in units of so many bytes. */
static uint64_t unit;

static struct image *open_bytes(const char *bytes)
{
	int fd __close = file_holding(bytes, size);
	char *path __free = xformat("/proc/self/fd/%d", fd);
	const char *problem;

	return image_open(path, "tiny", &problem);
}

static uint64_t start_of(const struct image *image, size_t function)
{
	return image_functions(image)->items[function].address;
}

static void a_stripped_program_has_names_and_extents(void)
{
	struct image *image = open_bytes(original);

	if (CHECK(image_functions(image)->count == 3)) {
		CHECK_TEXT(image_functions(image)->items[0].name, "main.outer");
		CHECK_TEXT(image_functions(image)->items[2].name, "runtime.goexit");
		CHECK(image_extent_at(image, start_of(image, 0) + 8 * unit).start ==
		      start_of(image, 0));
		/* The padding. */
		CHECK(!image_extent_at(image, start_of(image, 0) + 9 * unit).end);
	}
	image_close(image);
}

static const struct unwind_rule *rule_at(const struct rule_ranges *ranges, uint64_t address)
{
	const struct rule_range *range = rule_ranges_find(ranges, address);

	return rule_set_at(ranges->set, range ? range->rule : 0);
}

static void rules_follow_the_stack(void)
{
	struct rule_ranges ranges __cleanup(rule_ranges_free) = { .set = rule_set_new() };
	struct image *image = open_bytes(original);
	uint64_t outer = start_of(image, 0), goexit = start_of(image, 2);
	int32_t pushed = (int32_t)native_machine.entry_cfa_offset;
	const struct unwind_rule *switched;

	CHECK(!go_add_rules(image, &ranges));
	rule_ranges_sort(&ranges);
	for (uint64_t i = 0; i < 9; i++) {
		bool framed = i > 0 && i < 8;
		const struct unwind_rule *rule = rule_at(&ranges, outer + i * unit);

		CHECK(rule->cfa_offset == (framed ? 16 : pushed));
		/* Where a call pushes nothing, the first instruction saves the link register instead. */
		CHECK((rule->saved_at[TRACKED_FP] == SAVED_AT_CFA) ==
		      (framed && (pushed || i > 1)));
	}
	/* At the call in systemstack, before it, and at the return. */
	switched = rule_at(&ranges, goexit - 5 * unit);
	CHECK(switched->kind == RULE_GOROUTINE && switched->cfa_offset == -pushed &&
	      switched->extra == 0xc0);
	CHECK(rule_at(&ranges, goexit - 7 * unit)->kind == RULE_REGISTER);
	CHECK(rule_at(&ranges, goexit - 1)->kind == RULE_REGISTER);
	CHECK(rule_at(&ranges, goexit)->kind == RULE_END);
	rule_set_free(ranges.set);
	image_close(image);
}

struct copies {
	const char *name;
	uint64_t function;
	/* A bit for each unit of the function. */
	unsigned int bytes;
};

static bool has_name(void *context, const char *name)
{
	return !strcmp(name, ((struct copies *)context)->name);
}

static void note_bytes(void *context, struct extent code, const char *caller)
{
	struct copies *copies = context;

	CHECK_TEXT(caller, "main.outer");
	for (uint64_t at = code.start; at < code.end; at++)
		copies->bytes |= 1U << (at - copies->function) / unit;
}

static unsigned int bytes_inlined_from(const char *name)
{
	struct image *image = open_bytes(original);
	struct copies copies = { .name = name, .function = start_of(image, 0) };

	CHECK(!gopclntab_find_inlined(image_gopclntab(image),
				      &(struct go_inline_search){ has_name, note_bytes, &copies }));
	image_close(image);
	return copies.bytes;
}

static void a_copy_includes_what_is_inlined_into_it(void)
{
	CHECK(bytes_inlined_from("main.inner") == 0x20);
	CHECK(bytes_inlined_from("main.middle") == 0x30);
	CHECK(bytes_inlined_from("main.outer") == 0);
}

static void check_refusal(size_t into_header, char byte, const char *cause)
{
	struct strings messages __cleanup(strings_free) = {};
	struct image *image;

	memcpy(damaged, original, size);
	damaged[header + into_header] = byte;
	image = open_bytes(damaged);
	diag_divert(&messages);
	CHECK(go_add_rules(image, &(struct rule_ranges){}) < 0);
	diag_divert(NULL);
	CHECK(messages.count == 1 && strstr(messages.items[0], cause));
	CHECK(image_is_go(image) && !image_functions(image)->count);
	image_close(image);
}

static void refusals_give_the_cause(void)
{
	/* The magic number of Go 1.16, and too many functions. */
	check_refusal(0, '\xfa', "no function table in a format of Go 1.18");
	check_refusal(8, 100, "malformed");
}

static void damage_is_survived(void)
{
	int refused = 0, read = 0;

	for (size_t at = header; at < header + 400; at++) {
		struct image *image;

		memcpy(damaged, original, size);
		damaged[at] = (char)seeded_random();
		image = open_bytes(damaged);
		*(read_go(image) ? &read : &refused) += 1;
		image_close(image);
	}
	CHECK(refused > 0 && read > 0);
}

int main(int argc __maybe_unused, char **argv)
{
	char *path __free = xformat("%s/../targets/go_tiny", dirname(argv[0]));
	FILE *file __fclose = fopen(path, "r");

	if (!file)
		return 1;
	size = fread(original, 1, sizeof(original), file);
	header = (char *)memmem(original, size, MAGIC "\0\0", 6) - original;
	unit = (uint8_t)original[header + 6];
	RUN(a_stripped_program_has_names_and_extents);
	RUN(rules_follow_the_stack);
	RUN(a_copy_includes_what_is_inlined_into_it);
	RUN(refusals_give_the_cause);
	RUN(damage_is_survived);
	return tap_done();
}
