// SPDX-License-Identifier: GPL-2.0-only
/* The filter of --under and --not-under: it walks a sample's stack, looking for marked code. */
#include "calls.h"
#include "filter.h"
#include "walk/frame.h"
#include "walk/jit.h"
#include "walk/queries.h"
#include "walk/tables.h"

#define MMF_HAS_UPROBES 19
#define NR_REMEMBERED 512
#define NR_RECENT_MAPPINGS 8
/* How far the first function's stack pointer may be from where the kernel put it. */
#define STACK_START_SLACK 64ULL
#define MAX_STAMP_DELAY_NS 50000
/* No outcome yet. */
#define WALK_GOES_ON NR_WALK_OUTCOMES

struct code_region {
	__u64 start, size;
	/* Added to an address, it gives the place of struct code_facts. */
	__u64 to_place;
	__u64 table;
};

/* The kernel runs one filter at a time on a CPU. */
struct walk {
	struct frame frame;
	/* Where the frame's code is, and where that of earlier frames was. */
	struct code_region region, recent[NR_RECENT_MAPPINGS];
	__u32 nr_regions;
	/* The state of the mappings in which those were found. An id of 0 matches none. */
	__u32 mappings_version;
	__u64 address_space;
	/* If calls are timed: the CFA of the outermost frame so far that --under names, or 0. */
	__u64 call_cfa;
	__u32 pid;
	/* MARK_FOR_* bits: those seen so far, and those that hold unless the caller denies them. */
	__u8 found, presumed;
	/* The reason of the first step that was a guess, or 0. */
	__u8 doubt;
	__u8 outcome;
	struct code_facts improvised;
	/* For next_kernel_link(). */
	__u64 kernel_record;
	__u64 kernel_stack[MAX_KERNEL_FRAMES];
	struct code_facts remembered[NR_REMEMBERED];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct walk);
} walks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_WALK_OUTCOMES);
	__type(key, __u32);
	__type(value, __u64);
} walk_outcomes SEC(".maps");

/* @possible has the marks that the rest of the stack may yet show. */
static __always_inline __u8 decide(__u8 found, __u8 possible)
{
	bool lacks_under = walk_settings.marks & MARK_FOR_UNDER & ~found;

	if ((found & MARK_FOR_NOT_UNDER) || (lacks_under && !(possible & MARK_FOR_UNDER)))
		return WALK_DROPPED;
	return lacks_under || (possible & MARK_FOR_NOT_UNDER) ? WALK_GOES_ON : WALK_KEPT;
}

/* These two end a walk, and return what ends bpf_loop(). */
static __always_inline long give_up(struct walk *walk, __u8 reason)
{
	walk->outcome = walk->doubt ?: reason;
	return 1;
}

/* A guess may have skipped frames, so it cannot show that a function is absent. */
static __always_inline long reach_end(struct walk *walk)
{
	return give_up(walk, decide(walk->found, 0));
}

/* Make the region that holds @address the present one. Returns 0, or -1 if there is no code. */
__noinline int enter_region(struct walk *walk, __u64 address)
{
	struct code_mapping mapping = {};
	__u64 table;

	if (!walk)
		return -1;
	for (__u32 i = 0; i < NR_RECENT_MAPPINGS && i < walk->nr_regions; i++) {
		if (address - walk->recent[i].start < walk->recent[i].size) {
			walk->region = walk->recent[i];
			return 0;
		}
	}
	if (find_mapping(address, &mapping) || !mapping.is_executable)
		return -1;
	table = (__u32)find_table(&mapping);
	if (table >= FIRST_NODE && (mapping.offset + mapping.end - mapping.start) >> 32)
		table = TABLE_FAILED;
	/* Either may have changed by the next walk. */
	if (table == TABLE_REQUESTED || table == TABLE_FAILED)
		walk->address_space = 0;
	walk->region = (struct code_region){
		.start = mapping.start,
		.size = mapping.end - mapping.start,
		.to_place = (table << 32) + mapping.offset - mapping.start,
		.table = table,
	};
	walk->recent[walk->nr_regions++ % NR_RECENT_MAPPINGS] = walk->region;
	return 0;
}

/* Is the frame that of the program's or its loader's entry point, which has no caller? */
static __always_inline bool is_first_frame(const struct frame *frame)
{
	__u64 start = bpf_get_current_task_btf()->mm->start_stack;

	return frame->sp - (start - STACK_START_SLACK) < 2 * STACK_START_SLACK;
}

/* Returns the reason not to trust this code's frame pointer, or 0. Adds a perf map's marks. */
static __always_inline __u8 consult_perf_map(struct walk *walk, __u8 reason)
{
	__u64 fp = 0, link = walk->frame.sp;
	int mark;

	if (!walk_settings.jit)
		return reason;
	if (!walk->pid)
		walk->pid = jit_pid(bpf_get_current_task_btf());
	mark = find_jit_mark(walk->frame.ip - walk->frame.is_past_call, walk->pid);
	if (mark == JIT_UNLISTED)
		return reason == WALK_GENERATED_CODE ? WALK_UNLISTED_JIT_CODE : reason;
	if (mark != JIT_OTHER)
		walk->improvised.marks |= mark;
	if (!walk->frame.is_interrupted || read_register(&walk->frame, DWARF_FP, &fp) ||
	    (HAS_LINK_REGISTER && read_register(&walk->frame, DWARF_RETURN, &link)))
		return 0;
	mark = find_hidden_jit_mark(walk->frame.ip, link, fp, walk->pid);
	if (mark != JIT_OTHER)
		walk->improvised.marks |= mark;
	return mark == JIT_UNLISTED ? WALK_UNLISTED_JIT_CODE : 0;
}

/* Fill in walk->improvised for code with no usable rule, for @reason. @facts are its table's, if any. */
__noinline int improvise(struct walk *walk, __u32 reason, const struct code_facts *facts)
{
	bool marks_are_unknown = reason == WALK_TABLE_PENDING || reason == WALK_NO_TABLE;
	struct unwind_rule *rule;
	__u64 fp = 0;

	if (!walk)
		return 0;
	rule = &walk->improvised.rule;
	rule->kind = RULE_END;
	walk->improvised.marks = facts ? facts->marks : 0;
	if (!marks_are_unknown)
		reason = consult_perf_map(walk, reason);
	if (marks_are_unknown || reason == WALK_UNLISTED_JIT_CODE)
		walk->doubt = walk->doubt ?: reason;
	if (is_first_frame(&walk->frame) || read_rule_from_code(walk->frame.ip, rule))
		return 0;
	/* A library of coroutines has put this return address at the bottom of a new stack. */
	if (reason == WALK_NO_UNWIND_DATA && !walk->frame.is_interrupted && facts &&
	    (facts->rule.kind == RULE_PADDING || !may_follow_call(walk->frame.ip)))
		return 0;
	walk->doubt = walk->doubt ?: reason;
	if (!read_register(&walk->frame, DWARF_FP, &fp) && fp >= walk->frame.sp)
		set_frame_pointer_rule(rule);
	else
		walk->doubt = walk->doubt ?: WALK_GENERATED_CODE;
	return 0;
}

static __always_inline __u32 why_no_table(__u64 table)
{
	if (table == TABLE_NOT_ELF)
		return WALK_GENERATED_CODE;
	return table == TABLE_REQUESTED ? WALK_TABLE_PENDING : WALK_NO_TABLE;
}

static __always_inline const struct code_facts *describe_code(struct walk *walk, __u64 address)
{
	__u64 place = address + walk->region.to_place;
	struct code_facts *facts = &walk->remembered[(place ^ place >> 9) % NR_REMEMBERED];
	__u8 kind;

	if (walk->region.table < FIRST_NODE ||
	    (facts->place != place && search_table(facts, place))) {
		improvise(walk, why_no_table(walk->region.table), NULL);
		return &walk->improvised;
	}
	kind = facts->rule.kind;
	if (kind != RULE_NONE && kind < RULE_PADDING)
		return facts;
	improvise(walk, kind == RULE_UNSUPPORTED ? WALK_UNSUPPORTED_RULE : WALK_NO_UNWIND_DATA,
		  facts);
	return &walk->improvised;
}

/* Returns whether that decides the walk. */
static __always_inline bool take_marks(struct walk *walk, __u32 marks)
{
	__u8 outcome;

	walk->found |= (marks >> MARK_INSIDE & MARK_BITS) |
		       (walk->presumed & ~(marks >> MARK_CALLS_TAIL_CALLEE));
	walk->presumed = marks >> MARK_TAIL_CALLEE & MARK_BITS;
	/* Only the end of the stack shows which call is the outermost. */
	if (gate_settings.times_calls)
		return false;
	outcome = decide(walk->found, walk_settings.user_marks);
	if (outcome == WALK_GOES_ON)
		return false;
	walk->outcome = outcome;
	return true;
}

static long visit_frame(__u32 depth __attribute__((unused)), struct walk **context)
{
	struct walk *walk = *context;
	struct frame *frame = &walk->frame;
	__u64 address = frame->ip - frame->is_past_call;
	const struct code_facts *facts;
	int failure;

	if (address - walk->region.start >= walk->region.size) {
		/* Some threads and coroutines begin with a return address of 0. */
		if (!frame->ip)
			return reach_end(walk);
		if (enter_region(walk, address))
			return give_up(walk, WALK_BAD_ADDRESS);
	}
	facts = describe_code(walk, address);
	if ((facts->marks | walk->presumed) && take_marks(walk, facts->marks))
		return 1;
	if (facts->rule.kind < RULE_GOROUTINE)
		failure = step_to_caller(frame, &facts->rule);
	else if (facts->rule.kind == RULE_GOROUTINE)
		failure = step_to_goroutine(frame, facts->rule.cfa_offset, facts->rule.extra,
					    facts->rule.return_offset);
	else if (facts->rule.kind == RULE_SIGNAL)
		failure = step_out_of_signal(frame);
	else
		return reach_end(walk);
	if (gate_settings.times_calls && (facts->marks >> MARK_INSIDE & MARK_FOR_UNDER))
		walk->call_cfa = frame->sp;
	return failure ? give_up(walk, failure) : 0;
}

/* Finding two mappings costs more than walking a dozen frames, so they last from walk to walk. */
static __always_inline void forget_stale_regions(struct walk *walk, const struct task_struct *task)
{
	__u32 version = 0;

	if (read_mappings_version(task->mm, &version) && version == walk->mappings_version &&
	    address_space_id(task) == walk->address_space)
		return;
	walk->mappings_version = version;
	walk->address_space = address_space_id(task);
	walk->region.size = 0;
	walk->nr_regions = 0;
}

/* Unlike a thread's utask, this is there before the thread's first trap. */
static __always_inline bool has_uprobes(const struct mm_struct *mm)
{
	const struct mm_struct___before_6_18 *older = (const void *)mm;

	return (bpf_core_field_exists(older->flags) ? older->flags : mm->flags.__mm_flags[0]) >>
		       MMF_HAS_UPROBES &
	       1;
}

static __always_inline __u8 walk_user_stack(struct walk *walk, struct task_struct *task,
					    bool in_kernel)
{
	/* A kernel thread has no user stack, and a task loses its own during an exit or an exec. */
	if (!task->mm || !task->mm->start_code) {
		reach_end(walk);
		return walk->outcome;
	}
	if (regs_are_32_bit(user_regs(task)))
		return WALK_32_BIT;
	if (in_kernel && has_uprobes(task->mm) && regs_may_follow_breakpoint(user_regs(task)))
		walk->doubt = WALK_IN_PROBE;
	frame_from_task(&walk->frame, task);
	forget_stale_regions(walk, task);
	walk->pid = 0;
	walk->presumed = 0;
	walk->outcome = WALK_TOO_DEEP;
	bpf_loop(MAX_FRAMES, visit_frame, &walk, 0);
	/* At the very end of an exec, the old program's registers meet the new one's memory. */
	if (walk->outcome == WALK_BAD_ADDRESS && walk->frame.is_interrupted &&
	    BPF_CORE_READ_BITFIELD_PROBED(task, in_execve))
		reach_end(walk);
	return walk->outcome;
}

/* Returns the marks of the kernel's code at @address. */
__noinline int find_kernel_marks(__u64 address)
{
	int marks = 0;

	for (__u32 i = 0; i < walk_settings.nr_kernel_ranges && i < MAX_KERNEL_RANGES; i++) {
		const volatile struct kernel_range *range = &walk_settings.kernel_ranges[i];

		if (address - range->start < range->size)
			marks |= (int)range->marks;
	}
	return marks;
}

/* The kernel's call chain leaves out the caller of interrupted code that has no frame yet. */
static __always_inline void take_kernel_link(struct walk *walk, __u64 link)
{
	if (link)
		walk->found |= find_kernel_marks(
			strip_kernel_signature(link, walk_settings.kernel_ranges[0].start) - 1);
}

static long visit_kernel_frame(__u32 depth, struct walk **context)
{
	struct walk *walk = *context;
	__u64 index = depth;

	barrier_var(index);
	if (index < MAX_KERNEL_FRAMES)
		walk->found |= find_kernel_marks(walk->kernel_stack[index] - 1);
	take_kernel_link(walk, next_kernel_link(&walk->kernel_record));
	return 0;
}

static __always_inline void walk_kernel_stack(struct walk *walk, struct overflow *overflow)
{
	long size = bpf_get_stack(overflow, walk->kernel_stack, sizeof(walk->kernel_stack), 0);

	walk->found = find_kernel_marks(overflow_ip(overflow));
	take_kernel_link(walk, first_kernel_link(overflow, &walk->kernel_record));
	if (size <= 0 || size == sizeof(walk->kernel_stack))
		walk->doubt = size <= 0 ? WALK_NO_KERNEL_STACK : WALK_TOO_DEEP;
	if (size > 0)
		bpf_loop(size / sizeof(__u64), visit_kernel_frame, &walk, 0);
}

static __always_inline void take_syscall_marks(struct walk *walk, struct task_struct *task)
{
	__u64 nr = regs_syscall_nr(user_regs(task));

	/* A kernel thread's registers are zero, which would name a system call. */
	if (nr >= MAX_SYSCALLS || !regs_ip(user_regs(task)))
		return;
	if (in_compat_syscall(task))
		walk->doubt = WALK_32_BIT;
	else
		walk->found |= walk_settings.syscall_marks[nr];
}

/*
 * After a walk that began at @began, and ended with @outcome. If the sample has yet to be stamped,
 * its window must reach that far. The thread then stays in the call while the sample is written,
 * which takes about as long as the walk did.
 */
__noinline int time_call(__u64 cfa, __u32 outcome, __u64 began)
{
	__u64 delay = walk_settings.stamps_late ? bpf_ktime_get_ns() - began : 0;

	if (outcome >= FIRST_UNDECIDED ||
	    call_sight(cfa, delay < MAX_STAMP_DELAY_NS ? delay : MAX_STAMP_DELAY_NS))
		return (int)outcome;
	return WALK_DROPPED;
}

static __always_inline bool predicates_agree(struct overflow *overflow, struct task_struct *task)
{
	__u32 index = 0, outcome;
	struct walk *walk = bpf_map_lookup_elem(&walks, &index);
	__u64 *times, began = walk_settings.stamps_late ? timing_now() : 0;

	if (!walk)
		return false;
	walk->found = 0;
	walk->doubt = 0;
	walk->call_cfa = 0;
	if (walk_settings.nr_kernel_ranges && overflow_is_in_kernel(overflow))
		walk_kernel_stack(walk, overflow);
	if (walk_settings.has_syscalls && overflow_is_in_kernel(overflow))
		take_syscall_marks(walk, task);
	outcome = decide(walk->found, walk->doubt ? walk_settings.marks : walk_settings.user_marks);
	if (outcome == WALK_GOES_ON || gate_settings.times_calls)
		outcome =
			walk->doubt ?: walk_user_stack(walk, task, overflow_is_in_kernel(overflow));
	if (gate_settings.times_calls)
		outcome = time_call(walk->call_cfa, outcome, began);
	times = bpf_map_lookup_elem(&walk_outcomes, &outcome);
	if (times)
		++*times;
	return outcome == WALK_KEPT || (outcome >= FIRST_UNDECIDED && walk_settings.keep_undecided);
}

SEC("?perf_event")
int perfgate_under(struct overflow *overflow)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (gate_admits(overflow, task) && predicates_agree(overflow, task))
		return 1;
	count(COUNT_FILTER_DROPPED);
	return 0;
}
