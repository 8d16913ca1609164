// SPDX-License-Identifier: GPL-2.0-only
/* The ranges of --under, on functions of this program. In assembly, so that their shape is fixed. */
#include "range_shapes.h"
#include "symbols/names.h"
#include "symbols/ranges.h"
#include "tap.h"
#include "util/diag.h"

#define SYMBOL(name, body)                                                      \
	asm(".text; .type " name ", @function; " name ": .cfi_startproc; " body \
	    "; .cfi_endproc; .size " name ", . - " name)
#define FUNCTION(name, body) SYMBOL(#name, body)
/* As after stripping. It is entered with a frame on the stack. */
#define NAMELESS(label, body) \
	asm(".text; " label ": .cfi_startproc; .cfi_def_cfa_offset 16; " body "; .cfi_endproc")
#define IN_DATA(name) asm(".pushsection .data; .balign 8; .quad " #name "; .popsection")

FUNCTION(plain, CALL(common) "ret");
FUNCTION(common, "ret");
IN_DATA(common);

SYMBOL("cloned.isra.0", "ret");
SYMBOL("cloned.part.0", "ret");
SYMBOL("cloned.part.0.cold", "ret");
SYMBOL("cloned.colder", "ret");

FUNCTION(split, IN_FRAME(BRANCH(.Lsplit) ".Lback:"));
NAMELESS(".Lsplit", BRANCH(.Lback) JUMP(.Lfurther));
NAMELESS(".Lfurther", TRAP);
IN_DATA(split);

FUNCTION(merged, IN_FRAME(BRANCH(.Lmerged)));
FUNCTION(merged_twin, IN_FRAME(BRANCH(.Lmerged)));
NAMELESS(".Lmerged", TRAP);
IN_DATA(merged);

FUNCTION(direct, JUMP(common));
FUNCTION(direct_to_pointer, JUMP_TO_ARGUMENT);
FUNCTION(calls_direct, CALL(direct) CALL(direct) CALL(direct_to_pointer) "ret");

FUNCTION(pointed, JUMP(common));
FUNCTION(calls_pointed, CALL(pointed) TAKE_ADDRESS(pointed) "ret");
FUNCTION(never_called, JUMP(common));
FUNCTION(jumped_to, JUMP(common));
FUNCTION(calls_jumped_to, CALL(jumped_to) JUMP(jumped_to));
FUNCTION(runs_on, COUNT);
FUNCTION(run_into, JUMP(common));
FUNCTION(calls_run_into, CALL(run_into) "ret");
FUNCTION(hidden_caller, JUMP(common));
FUNCTION(calls_hidden_caller, CALL(hidden_caller) "ret");
asm(".text;" TRAPS JUMP(hidden_caller) TRAPS);

FUNCTION(hands_over, JUMP(only_continued));
FUNCTION(only_continued, "ret");
IN_DATA(hands_over);

FUNCTION(sole, JUMP(first_callee));
FUNCTION(first_callee, BRANCH(second_callee) "ret");
FUNCTION(second_callee, "ret");
FUNCTION(calls_callees, CALL(first_callee) CALL(second_callee) "ret");
IN_DATA(sole);

FUNCTION(rival_one, JUMP(contested));
FUNCTION(rival_two, JUMP(contested));
FUNCTION(contested, "ret");
IN_DATA(rival_one);
IN_DATA(rival_two);

FUNCTION(leaky, JUMP(leaking_callee));
FUNCTION(leaking_callee, JUMP_TO_ARGUMENT);
FUNCTION(calls_leaking, CALL(leaking_callee) "ret");
IN_DATA(leaky);

FUNCTION(ping, BRANCH(pong) "ret");
FUNCTION(pong, JUMP(ping));
FUNCTION(calls_pong, CALL(pong) "ret");
IN_DATA(ping);

/* The program may put any function in the variable that the loader fills with the choice. */
FUNCTION(choice, JUMP(common));
asm(".text; .type chosen, @gnu_indirect_function; chosen:" TAKE_ADDRESS(
	choice) "ret; .size chosen, . - chosen");
asm(".pushsection .data; .balign 8; variable: .quad chosen; .popsection");
FUNCTION(calls_variable, CALL_THROUGH(variable) "ret");

static struct image_set set;
static struct strings messages;
static struct image *image;

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Each range as "WHAT:FUNCTION", by the function that holds it. Then "!" for each message. */
static const char *find(const char *name)
{
	struct code_ranges ranges __cleanup(code_ranges_free) = {};
	struct strings words __cleanup(strings_free) = {};
	static char *text;

	strings_free(&messages);
	range_search_free(range_search_start("--under", name, &set, &(struct target){}, &ranges));
	for (size_t i = 0; i < ranges.count; i++) {
		const struct code_range *range = &ranges.items[i];
		struct extent holder = image_extent_at(image, range->start);
		bool is_call = !strcmp(range->what, "call") || !strcmp(range->what, "other-call");
		const uint8_t *call = image_bytes(image, range->end - CALL_SIZE, CALL_SIZE, NULL);

		CHECK(range->mark == (!strcmp(range->what, "tail-callee")  ? MARK_TAIL_CALLEE
				      : !strcmp(range->what, "other-call") ? MARK_CALLS_TAIL_CALLEE
									   : MARK_INSIDE));
		CHECK(is_call ? IS_CALL(call) && range->end == range->start + 1
			      : range->start == holder.start && range->end == holder.end);
		strings_take(&words,
			     xformat("%s:%s", range->what, names_at(image, holder.start) ?: "?"));
	}
	if (words.count)
		qsort(words.items, words.count, sizeof(*words.items), compare_texts);
	for (size_t i = 0; i < messages.count; i++)
		strings_add(&words, "!");
	free(text);
	text = strings_join(&words, " ", " ");
	return text;
}

static bool says(const char *text)
{
	return messages.count == 1 && strstr(messages.items[0], text);
}

static void a_function_without_jumps_is_one_range(void)
{
	CHECK_TEXT(find("plain"), "function:plain");
	CHECK_TEXT(find("plian"), "!");
	CHECK(says("did you mean plain"));
}

static void clones_and_their_parts_count(void)
{
	CHECK_TEXT(find("cloned"),
		   "cold:cloned.part.0.cold function:cloned.isra.0 function:cloned.part.0");
	CHECK_TEXT(find("cloned.isra.0"), "function:cloned.isra.0");
}

static void cold_parts_need_no_symbols(void)
{
	CHECK_TEXT(find("split"), "cold:? cold:? function:split");
}

static void a_shared_cold_part_is_left_out(void)
{
	CHECK_TEXT(find("merged"), "function:merged !");
	CHECK_TEXT(find("merged*"), "cold:? function:merged function:merged_twin");
}

static void direct_calls_stand_in_for_the_frame(void)
{
	CHECK_TEXT(find("direct"), "call:calls_direct call:calls_direct function:direct");
	CHECK_TEXT(find("direct_to_pointer"), "call:calls_direct function:direct_to_pointer");
}

static void any_other_way_in_is_warned_of(void)
{
	CHECK_TEXT(find("pointed"), "call:calls_pointed function:pointed !");
	CHECK(says("tail call to common") && says("--in"));
	CHECK_TEXT(find("never_called"), "function:never_called !");
	CHECK_TEXT(find("jumped_to"), "call:calls_jumped_to function:jumped_to !");
	CHECK_TEXT(find("run_into"), "call:calls_run_into function:run_into !");
	CHECK_TEXT(find("hidden_caller"), "call:calls_hidden_caller function:hidden_caller !");
	CHECK_TEXT(find("chosen"), "function:choice !");
}

static void a_callee_with_no_other_way_in_is_inside(void)
{
	CHECK_TEXT(find("hands_over"), "continuation:only_continued function:hands_over");
}

static void a_sole_tail_caller_marks_its_callees(void)
{
	CHECK_TEXT(
		find("sole"),
		"function:sole other-call:calls_callees other-call:calls_callees tail-callee:first_callee tail-callee:second_callee");
}

static void a_callee_of_two_is_inside_only_for_both(void)
{
	CHECK_TEXT(find("rival_one"), "function:rival_one !");
	CHECK_TEXT(find("rival_*"), "continuation:contested function:rival_one function:rival_two");
}

static void a_callee_that_jumps_on_is_warned_of(void)
{
	CHECK_TEXT(find("leaky"),
		   "function:leaky other-call:calls_leaking tail-callee:leaking_callee !");
	CHECK_TEXT(find("ping"), "function:ping other-call:calls_pong tail-callee:pong !");
}

static bool means(const char *typed, const char *symbol)
{
	struct spelling spelling __cleanup(spelling_free) = {};

	spelling_init(&spelling, typed, false);
	return spelling_matches(&spelling, symbol);
}

static void go_names(void)
{
	CHECK(means("main.checkout", "main.checkout"));
	CHECK(!means("main.checkout", "main.checkout.func1"));
	CHECK(means("net/http.(*conn).serve", "net/http.(*conn).serve"));
	CHECK(means("main.Cart.Total", "main.(*Cart).Total"));
	CHECK(!means("main.(*Cart).Total", "main.(*BigCart).Total"));
	CHECK(means("main.Map", "main.Map[go.shape.[]int_0]"));
	CHECK(means("main.Map[...]", "main.Map[go.shape.int_0]"));
	CHECK(means("main.(*List).Push", "main.(*List[...]).Push"));
	CHECK(means("runtime.memmove", "runtime.memmove.abi0"));
}

int main(void)
{
	const char *problem;

	unsetenv("DEBUGINFOD_URLS");
	image = image_open("/proc/self/exe", "self", &problem);
	if (!image)
		return 1;
	set = (struct image_set){ .all = { &image, 1 },
				  .of_target = { &image, 1 },
				  .loaded = true };
	diag_divert(&messages);
	RUN(a_function_without_jumps_is_one_range);
	RUN(clones_and_their_parts_count);
	RUN(cold_parts_need_no_symbols);
	RUN(a_shared_cold_part_is_left_out);
	RUN(direct_calls_stand_in_for_the_frame);
	RUN(any_other_way_in_is_warned_of);
	RUN(a_callee_with_no_other_way_in_is_inside);
	RUN(a_sole_tail_caller_marks_its_callees);
	RUN(a_callee_of_two_is_inside_only_for_both);
	RUN(a_callee_that_jumps_on_is_warned_of);
	RUN(go_names);
	image_close(image);
	return tap_done();
}
