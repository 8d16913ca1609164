/* SPDX-License-Identifier: GPL-2.0-only */
/* For exits_test.c: its functions in A64, and what should be found in them. */
#define TABLE(entries) "; .pushsection .rodata; .balign 4; 9: " entries "; .popsection"
#define LOAD_TABLE "adrp x1, 9f; add x1, x1, :lo12:9f;"
#define PUSH "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16;"
#define POP "ldp x29, x30, [sp], 16;"
#define RETAA ".inst 0xd65f0bff"

FUNCTION(two_returns, "cmp w0, 0; b.eq 1f; ret; 1: mov w0, 1; ret");
FUNCTION(signed_return, "paciasp;" PUSH POP RETAA);
FUNCTION(late_result, "paciasp;" PUSH POP "mov w0, 1;" RETAA);
FUNCTION(shared_signed_return, "paciasp; cbz w0, 1f;" PUSH POP "1:" RETAA);
FUNCTION(signed_jump, "mov x16, x1; .inst 0xd61f0a1f");
FUNCTION(looping, "subs w0, w0, 1; b.ne looping; ret");
FUNCTION(with_switch, LOAD_TABLE
	 "ldrb w1, [x1, w0, uxtw]; adr x2, 1f; add x1, x2, w1, sxtb 2; br x1; 1: nop; ret" TABLE(
		 ".byte 0"));
FUNCTION(relative_switch, LOAD_TABLE
	 "ldrsw x2, [x1, x0, lsl 2]; add x2, x2, x1; br x2; 1: nop; ret" TABLE(".long 1b - 9b"));
FUNCTION(patched, PUSH "b .Lpatch; .Lpatched:" POP "ret");
asm(".Lpatch: ldr x0, [x0]; b .Lpatched");
FUNCTION(endless, "nop; 1: b 1b");
FUNCTION(tail, "cmp w0, 0; tbnz w0, 3, two_returns; ret");
FUNCTION(far_tail, "adrp x16, two_returns; add x16, x16, :lo12:two_returns; br x16");
FUNCTION(runs_on, "add w0, w0, 1");
FUNCTION(run_into, "add w0, w0, 1; ret");
FUNCTION(ping, "subs w0, w0, 1; b.ne pong; ret");
FUNCTION(pong, "b ping");
FUNCTION(indirect_tail, "cmp w0, 0; b.eq 1f; br x1; 1: ret");
FUNCTION(passes_on, "b indirect_tail");
FUNCTION(calls_both, PUSH "bl indirect_tail; nop; bl passes_on;" POP "ret");
FUNCTION(untold_epilogue, PUSH "mov x16, x1;" POP "br x16");
FUNCTION(taken_tail, "br x1");
FUNCTION(
	takes,
	"adrp x19, taken_tail; b 2f; 1: add x0, x1, :lo12:taken_tail; ret; 2: bl ping; mov x1, x19; b 1b");
FUNCTION(padded, "bti c; adrp x0, padded; ret");
FUNCTION(exclusive, "1: ldxr w1, [x0]; add w1, w1, 1; stxr w2, w1, [x0]; cbnz w2, 1b; ret");
FUNCTION(exclusive_branch, "ldaxr w1, [x0]; cbnz w1, 1f; stxr w2, w3, [x0]; 1: ret");
FUNCTION(vector_literal, "ldr q0, two_returns; add w0, w0, 1; ret");
FUNCTION(reads_itself, "ldr w0, 1f; ret; 1: ret");
FUNCTION(reads_its_table, "adr x1, 1f; ldr w0, [x1, x0]; ret; 1: ret");
FUNCTION(marked_data, "mov w0, 0; ret; .word 0xd65f03c0");
FUNCTION(own_longjmp, "ldp x2, x30, [x0]; mov sp, x2; br x30");
FUNCTION(own_unwinder, PUSH POP "add sp, sp, x4; ret");
FUNCTION(own_switch, "mov x2, sp; str x2, [x0]; mov sp, x1; ret");
FUNCTION(own_swap, "mov x2, sp; str x2, [x0, 432]; bl own_longjmp; ret");
FUNCTION(with_array, PUSH "mov x29, sp; sub x1, sp, x0; mov sp, x1; mov sp, x29;" POP "ret");

static void returns_are_instructions_not_bytes(void)
{
	CHECK_TEXT(find("two_returns"), NULL);
	CHECK(exits.sites.count == 3 && !exits.may_repeat);
	CHECK(actions_at("two_returns", 0) == PROBE_ENTRY);
	CHECK(actions_at("two_returns", 8) == PROBE_RETURN);
	CHECK(actions_at("two_returns", 16) == PROBE_RETURN);
}

static void jumps_within_are_not_exits(void)
{
	CHECK(!find("looping") && exits.may_repeat && exits.sites.count == 2);
	CHECK(!find("with_switch") && exits.sites.count == 2);
	CHECK(!find("relative_switch") && exits.sites.count == 2);
	CHECK(!find("patched") && exits.sites.count == 2);
	CHECK(!find("endless") && exits.sites.count == 1);
}

static void jumps_out_are_followed(void)
{
	CHECK(!find("tail") && actions_at("two_returns", 16) == PROBE_RETURN);
	CHECK(!find("far_tail") && actions_at("two_returns", 16) == PROBE_RETURN);
	CHECK(!exits.may_repeat);
	CHECK(!find("ping") && exits.may_repeat);
	CHECK(!find("runs_on") && actions_at("run_into", 4) == PROBE_RETURN);
}

static void an_unknown_target_is_met_at_the_callers(void)
{
	CHECK(!find("indirect_tail") && !exits.doubt);
	CHECK(actions_at("indirect_tail", 8) == PROBE_INDIRECT_TAIL_CALL);
	CHECK(actions_at("calls_both", 8) == PROBE_AFTER_CALL);
	CHECK(actions_at("calls_both", 16) == PROBE_AFTER_CALL);
	CHECK(!find("untold_epilogue") &&
	      actions_at("untold_epilogue", 12) == PROBE_INDIRECT_TAIL_CALL);
	CHECK(!find("taken_tail") && exits.doubt);
}

static void unsafe_probes_are_moved_or_refused(void)
{
	CHECK(!find("signed_return") && actions_at("signed_return", 8) == PROBE_RETURN);
	CHECK(strstr(find("late_result") ?: "", "cannot probe"));
	CHECK(strstr(find("shared_signed_return") ?: "", "cannot probe"));
	CHECK(strstr(find("signed_jump") ?: "", "cannot probe"));
	CHECK(!find("padded") && actions_at("padded", 4) == PROBE_ENTRY && !exits.unprobed_lead);
	CHECK(!find("exclusive") && actions_at("exclusive", 12) == PROBE_ENTRY);
	CHECK(strstr(find("exclusive_branch") ?: "", "cannot probe"));
	CHECK(!find("vector_literal") && actions_at("vector_literal", 4) == PROBE_ENTRY);
	CHECK(strstr(find("marked_data") ?: "", "not instructions"));
	CHECK(strstr(find("reads_itself") ?: "", "not instructions"));
	CHECK(strstr(find("reads_its_table") ?: "", "not instructions"));
}

static void landings_are_found_by_their_instructions(void)
{
	exits_free(&exits);
	landings_find(image, &exits.sites);
	CHECK(actions_at("own_longjmp", 8) == PROBE_UNWIND_JUMP);
	CHECK(actions_at("own_unwinder", 0) == PROBE_UNWIND_START);
	CHECK(actions_at("own_unwinder", 12) == PROBE_UNWIND_JUMP);
	CHECK(actions_in("own_switch", 0, 12) == PROBE_FIBER_SWITCH);
	CHECK(actions_in("own_swap", 0, 12) == (PROBE_FIBER_SWITCH | PROBE_SWITCH_BY_LANDING));
	CHECK(!actions_in("with_array", 0, 24));
}
