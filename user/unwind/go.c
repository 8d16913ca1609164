// SPDX-License-Identifier: GPL-2.0-only
/*
 * Go's tables give the depth of the stack at each address. That is enough for compiled code, but
 * some of the runtime's assembly moves between a goroutine's stack and its thread's own.
 */
#include <string.h>
#include <sys/param.h>

#include "arch/go.h"
#include "elf/gopclntab.h"
#include "unwind/go.h"
#include "util/diag.h"

enum role {
	ROLE_ORDINARY,
	ROLE_OUTERMOST,
	/* The kernel returns to it from a signal handler. */
	ROLE_SIGNAL_RETURN,
	/* A signal handler has made it look as if the interrupted code had called it. */
	ROLE_INJECTED,
	/* It sets the stack pointer, and its frame pointer leads back. */
	ROLE_MOVES_STACK,
	/* It moves to a stack where the work is no longer the caller's. */
	ROLE_LEAVES,
	/* It moves to the thread's stack to work for the goroutine, which has saved its place. */
	ROLE_SERVES_GOROUTINE,
	/* The same, but callbacks from C overwrite that place, and may move the goroutine's stack. */
	ROLE_CALLS_C,
	/* It serves the goroutine too, and never moves back. */
	ROLE_GROWS_STACK,
};

static const struct {
	const char *name;
	enum role role;
} assembly_roles[] = {
	{ "_rt0_amd64", ROLE_OUTERMOST },
	{ "_rt0_amd64_linux", ROLE_OUTERMOST },
	{ "_rt0_arm64_linux", ROLE_OUTERMOST },
	{ "gogo", ROLE_LEAVES },
	{ "runtime.asmcgocall", ROLE_CALLS_C },
	{ "runtime.asyncPreempt", ROLE_INJECTED },
	{ "runtime.clone", ROLE_LEAVES },
	{ "runtime.mcall", ROLE_LEAVES },
	{ "runtime.morestack", ROLE_GROWS_STACK },
	{ "runtime.sigreturn", ROLE_SIGNAL_RETURN },
	{ "runtime.sigreturn__sigaction", ROLE_SIGNAL_RETURN },
	/* Go's own tracebacks end here, but a signal frame follows. */
	{ "runtime.sigtramp", ROLE_ORDINARY },
	{ "runtime.systemstack", ROLE_SERVES_GOROUTINE },
};

static const struct unwind_rule end_rule = { .kind = RULE_END };
static const struct unwind_rule unsupported_rule = { .kind = RULE_UNSUPPORTED };

/* The function whose rules are being added. */
struct subject {
	const struct image *image;
	struct rule_ranges *ranges;
	/* The same for the whole file. */
	struct unwind_rule goroutine_rule;
	struct go_function function;
	enum role role;
	struct go_prologue prologue;
};

/* A wrapper has the name of the assembly function that it calls, so the flag tells them apart. */
static enum role role_of(const struct go_function *function)
{
	if (!(function->flags & GO_ASSEMBLY))
		return strcmp(function->name, "runtime.sigpanic") ? ROLE_ORDINARY : ROLE_INJECTED;
	for (size_t i = 0; i < ARRAY_SIZE(assembly_roles); i++)
		if (!strcmp(function->name, assembly_roles[i].name))
			return assembly_roles[i].role;
	if (function->flags & GO_TOP_FRAME)
		return ROLE_OUTERMOST;
	return function->flags & GO_WRITES_SP ? ROLE_MOVES_STACK : ROLE_ORDINARY;
}

static struct go_prologue prologue_of(const struct image *image, const struct go_function *function)
{
	struct go_values depths = function->stack_depths;

	while (go_values_next(&depths))
		if (depths.value)
			return go_read_prologue(image, depths.start, depths.value);
	return (struct go_prologue){};
}

/* The rule at @address, if the stack pointer is where the table says. */
static struct unwind_rule depth_rule(const struct subject *subject, const struct go_values *depth,
				     uint64_t address)
{
	uint64_t saved = subject->prologue.saved;
	struct unwind_rule rule;

	/* As around vfork, whose child would overwrite the return address. */
	if (depth->value < 0)
		return go_popped_return_rule(subject->image, depth->start);
	rule = go_depth_rule(&subject->prologue, depth->value,
			     depth->value && saved && address >= saved);
	if (subject->role == ROLE_INJECTED)
		go_fake_call(&rule);
	return rule;
}

static void add_by_depth(const struct subject *subject)
{
	struct go_values depth = subject->function.stack_depths;

	while (go_values_next(&depth)) {
		uint64_t split = MIN(MAX(subject->prologue.saved, depth.start), depth.end);
		struct unwind_rule before = depth_rule(subject, &depth, depth.start);
		struct unwind_rule after = depth_rule(subject, &depth, split);

		rule_ranges_add(subject->ranges, depth.start, split, &before);
		rule_ranges_add(subject->ranges, split, depth.end, &after);
	}
}

/* What the instructions so far have done, in a function that sets the stack pointer. */
struct progress {
	/* The writes to the stack pointer that the table leaves out. */
	unsigned int moves;
	/* The offset of the last register stored on the stack since the last move, or -1. */
	int32_t slot;
	bool frame_pointer_is_lost;
};

static struct unwind_rule frame_pointer_rule(const struct subject *subject,
					     struct progress progress)
{
	return progress.frame_pointer_is_lost ? unsupported_rule
					      : go_frame_pointer_rule(&subject->prologue);
}

static struct unwind_rule c_call_rule(const struct subject *subject, const struct go_values *depth,
				      const struct instruction *insn, struct progress progress)
{
	struct unwind_rule rule = depth_rule(subject, depth, insn->address);

	/* Until Go 1.21 it has no frame, so this skips its caller, runtime.cgocall. */
	if (insn->flow != FLOW_CALL || progress.slot < 0)
		return frame_pointer_rule(subject, progress);
	rule.kind = RULE_CGO_CALL;
	rule.extra = (int16_t)rule.cfa_offset;
	rule.cfa_offset = progress.slot;
	return rule;
}

static struct unwind_rule moved_rule(const struct subject *subject, const struct go_values *depth,
				     const struct instruction *insn, struct progress progress)
{
	bool framed = subject->prologue.set && insn->address >= subject->prologue.set;

	/* A return, and whatever follows the frame's removal, is back on the first stack. */
	if (!progress.moves || insn->flow == FLOW_RETURN || (framed && !depth->value))
		return depth_rule(subject, depth, insn->address);
	switch (subject->role) {
	case ROLE_LEAVES:
		return end_rule;
	case ROLE_CALLS_C:
		return c_call_rule(subject, depth, insn, progress);
	case ROLE_SERVES_GOROUTINE:
	case ROLE_GROWS_STACK:
		/* The second move is the way back. A third drops the frame, unknown to the table. */
		if (subject->role == ROLE_SERVES_GOROUTINE && progress.moves > 1)
			return progress.moves == 2 ? depth_rule(subject, depth, insn->address)
						   : unsupported_rule;
		if (subject->goroutine_rule.kind == RULE_GOROUTINE)
			return subject->goroutine_rule;
		break;
	default:
		break;
	}
	return framed ? frame_pointer_rule(subject, progress) : unsupported_rule;
}

static void add_by_instruction(const struct subject *subject)
{
	struct go_values depth = subject->function.stack_depths;
	struct progress progress = { .slot = -1 };
	struct instruction insn;

	while (go_values_next(&depth)) {
		for (uint64_t at = depth.start; decode(subject->image, at, depth.end, &insn);
		     at = insn.next) {
			struct unwind_rule rule = moved_rule(subject, &depth, &insn, progress);

			rule_ranges_add(subject->ranges, at, insn.next, &rule);
			/* A move that the table knows of ends one of its steps. */
			if (insn.flow == FLOW_ON && decode_moves_stack(&insn) &&
			    insn.next < depth.end) {
				progress.moves++;
				progress.slot = -1;
			} else if (go_stack_slot_stored(&insn) >= 0) {
				progress.slot = go_stack_slot_stored(&insn);
			}
			progress.frame_pointer_is_lost |= go_switches_frame_pointer(&insn);
		}
	}
}

/* A frame is looked up one byte before its return address, which here is the function's start. */
static void add_signal_return(struct rule_ranges *ranges, struct extent code)
{
	struct rule_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

	if (last && last->start + last->size == code.start)
		last->size--;
	rule_ranges_add(ranges, code.start - 1, code.end,
			&(struct unwind_rule){ .kind = RULE_SIGNAL });
}

static void add_function(const struct subject *subject)
{
	struct extent code = subject->function.extent;

	switch (subject->role) {
	case ROLE_ORDINARY:
	case ROLE_INJECTED:
		add_by_depth(subject);
		break;
	case ROLE_OUTERMOST:
		rule_ranges_add(subject->ranges, code.start, code.end, &end_rule);
		break;
	case ROLE_SIGNAL_RETURN:
		add_signal_return(subject->ranges, code);
		break;
	default:
		add_by_instruction(subject);
	}
}

static struct unwind_rule find_goroutine_rule(const struct image *image,
					      const struct gopclntab *table)
{
	struct extent systemstack = {}, morestack = {};
	struct unwind_rule rule;

	for (size_t i = 0; i < table->nr_functions && !(systemstack.end && morestack.end); i++) {
		struct go_function function = gopclntab_function(table, i);

		if ((function.flags & GO_ASSEMBLY) && !strcmp(function.name, "runtime.systemstack"))
			systemstack = function.extent;
		if ((function.flags & GO_ASSEMBLY) && !strcmp(function.name, "runtime.morestack"))
			morestack = function.extent;
	}
	return go_goroutine_rule(image, systemstack, morestack, &rule) ? rule : unsupported_rule;
}

int go_add_rules(const struct image *image, struct rule_ranges *ranges)
{
	const struct gopclntab *table = image_gopclntab(image);
	struct subject subject = { .image = image, .ranges = ranges };

	if (!table)
		return 0;
	if (table->problem)
		return fail(
			"cannot walk stacks through %s: it %s\n  build it again, with one of Go 1.18 to 1.26",
			image_name(image), table->problem);
	subject.goroutine_rule = find_goroutine_rule(image, table);
	for (size_t i = 0; i < table->nr_functions; i++) {
		subject.function = gopclntab_function(table, i);
		subject.role = role_of(&subject.function);
		subject.prologue = prologue_of(image, &subject.function);
		add_function(&subject);
	}
	return 0;
}
