/* SPDX-License-Identifier: GPL-2.0-only */
/* For exits_test.c: its functions in x86 assembly, and what should be found in them. */
FUNCTION(two_returns, "test %edi, %edi; je 1f; ret; 1: mov $0xc3c3c3c3, %eax; rep ret");
FUNCTION(looping, "dec %edi; jne looping; ret");
FUNCTION(
	with_switch,
	"lea 2f(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax; 1: ret; 3: ret; .pushsection .rodata; 2: .long 1b - 2b, 3b - 2b; .popsection");
FUNCTION(tail, "test %edi, %edi; jne two_returns; ret");
FUNCTION(indirect_tail, "test %edi, %edi; je 1f; jmp *%rsi; 1: ret");
FUNCTION(
	cold,
	"push %rbx; .cfi_def_cfa_offset 16; jne two_returns; pop %rbx; .cfi_def_cfa_offset 8; ret");
FUNCTION(endless, "nop; 1: jmp 1b");
FUNCTION(locked, "lock incl (%rdi); ret");
FUNCTION(vector_work, "vmovups (%rdi), %zmm0; vsqrtps %zmm0, %zmm0; ret");
FUNCTION(vector_clear, "vpxor %xmm0, %xmm0, %xmm0; ret");
FUNCTION(vector_branch, "vptest %xmm0, %xmm0; .byte 0x3e; je 1f; 1: ret");
FUNCTION(data_inside, "jmp 1f; .byte 0xb8; 1: nop; nop; nop; ret; ret");
FUNCTION(over_lock, "je 1f; lock; 1: incl (%rdi); ret");
FUNCTION(runs_on, "inc %edi");
FUNCTION(run_into, "ret");
FUNCTION(computed, "lea 1f(%rip), %rax; add %rdi, %rax; jmp *%rax; 1: ret");
FUNCTION(
	cold_case,
	"cmp $1, %edi; ja 1f; lea 2f(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax; 1: ret; .pushsection .rodata; 2: .long 1b - 2b, run_into - 2b; .popsection");
FUNCTION(
	lea_switch,
	"lea 2f(%rip), %r11; movslq (%r11,%rdi,4), %rcx; lea (%r11,%rcx), %rcx; jmp *%rcx; 1: ret; .pushsection .rodata; 2: .long 1b - 2b; .popsection");
FUNCTION(
	unbounded_case,
	"and $1, %edi; lea 2f(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax; 1: ret; .pushsection .rodata; 2: .long 1b - 2b, run_into - 2b, 0; .popsection");
FUNCTION(
	data_after_table,
	"cmp $0, %edi; ja 1f; mov %edi, %eax; lea 2f(%rip), %rdx; movslq (%rdx,%rax,4), %rax; add %rdx, %rax; jmp *%rax; 1: ret; .pushsection .rodata; 2: .long 1b - 2b, data_inside - 2b; .popsection");
FUNCTION(reads_itself, "mov 1f(%rip), %eax; ret; 1: .long 0x909090c3");
FUNCTION(retpoline, "call 2f; 1: pause; jmp 1b; 2: mov %rax, (%rsp); ret");
FUNCTION(ping, "dec %edi; jne pong; ret");
FUNCTION(pong, "jmp ping");
FUNCTION(passes_on, "jmp indirect_tail");
FUNCTION(calls_both, "call indirect_tail; nop; call passes_on; .byte 0x0f, 0x1f, 0x44, 0, 0; ret");
FUNCTION(taken_tail, "jmp *%rsi");
FUNCTION(takes, "lea taken_tail(%rip), %rax; ret");
FUNCTION(own_longjmp, "mov 8(%rdi), %rsp; jmp *(%rdi)");
FUNCTION(own_switch, "mov %rsp, (%rdi); mov (%rsi), %rsp; ret");
FUNCTION(with_array,
	 "push %rbp; mov %rsp, %rbp; mov %rsp, %r12; sub %rdi, %rsp; mov %r12, %rsp; leave; ret");

static void returns_are_instructions_not_bytes(void)
{
	CHECK_TEXT(find("two_returns"), NULL);
	CHECK(exits.sites.count == 3 && !exits.may_repeat);
	CHECK(actions_at("two_returns", 0) == PROBE_ENTRY);
	CHECK(actions_at("two_returns", 4) == PROBE_RETURN);
	CHECK(actions_at("two_returns", 10) == PROBE_RETURN);
}

static void jumps_within_are_not_exits(void)
{
	CHECK(!find("looping") && exits.may_repeat && exits.sites.count == 2);
	CHECK(!find("with_switch") && exits.sites.count == 3);
	CHECK(!find("lea_switch") && exits.sites.count == 2);
	CHECK(!find("data_after_table") && exits.sites.count == 2);
	CHECK(!find("computed") && exits.sites.count == 2);
	CHECK(!find("over_lock") && exits.sites.count == 2);
	CHECK(!find("endless") && exits.sites.count == 1);
}

static void jumps_out_are_followed(void)
{
	CHECK(!find("tail") && actions_at("two_returns", 10) == PROBE_RETURN);
	CHECK(!find("cold") && actions_at("two_returns", 4) == PROBE_RETURN);
	CHECK(!exits.may_repeat);
	CHECK(!find("ping") && exits.may_repeat);
	CHECK(!find("unbounded_case") && actions_at("run_into", 0) == PROBE_RETURN);
	CHECK(!find("runs_on") && actions_at("run_into", 0) == PROBE_RETURN);
	CHECK(!find("cold_case") && actions_at("run_into", 0) == PROBE_RETURN);
}

static void an_unknown_target_is_met_at_the_callers(void)
{
	CHECK(!find("indirect_tail") && !exits.doubt);
	CHECK(actions_at("indirect_tail", 4) == PROBE_INDIRECT_TAIL_CALL);
	CHECK(actions_at("calls_both", 5) == PROBE_AFTER_CALL);
	CHECK(actions_at("calls_both", 16) == PROBE_AFTER_CALL);
	CHECK(!find("retpoline") &&
	      actions_at("retpoline", 0) == (PROBE_ENTRY | PROBE_INDIRECT_TAIL_CALL));
	CHECK(!find("taken_tail") && exits.doubt);
}

static void unsafe_probes_are_moved_or_refused(void)
{
	CHECK(!find("locked") && actions_at("locked", 3) == (PROBE_ENTRY | PROBE_RETURN));
	CHECK(!find("vector_work") && exits.unprobed_lead == 2);
	CHECK(!find("vector_clear") && !exits.unprobed_lead);
	CHECK(strstr(find("vector_branch") ?: "", "cannot probe"));
	CHECK(strstr(find("reads_itself") ?: "", "not instructions"));
	CHECK(strstr(find("data_inside") ?: "", "not instructions"));
}

static void landings_are_found_by_their_instructions(void)
{
	exits_free(&exits);
	landings_find(image, &exits.sites);
	CHECK(actions_at("own_longjmp", 4) == PROBE_UNWIND_JUMP);
	CHECK(actions_in("own_switch", 0, 6) == PROBE_FIBER_SWITCH);
	CHECK(!actions_in("with_array", 0, 14));
}
