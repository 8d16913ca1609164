// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "arch/decode.h"
#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "symbols/syscalls.h"
#include "unwind/kernel_code.h"
#include "util/bytes.h"
#include "util/diag.h"

/* The last function of the kernel or of a module has no neighbour to show where it ends. */
#define MAX_FUNCTION_SIZE (256 << 10)
#define ASSUMED_SIZE 4096

static int mark_syscalls(const struct predicate *predicate, struct walk_settings *settings,
			 struct strings *description)
{
	struct ints numbers __cleanup(ints_free) = {};
	int error = syscalls_find(predicate->name, &numbers);

	settings->has_syscalls = true;
	for (size_t i = 0; i < numbers.count; i++) {
		int nr = numbers.items[i];

		settings->syscall_marks[nr] |= predicate->mark;
		strings_take(description, xformat("%s syscall %d %s", predicate->option + 2, nr,
						  arch_syscall_name(nr) ?: "(unknown)"));
	}
	return error;
}

static uint64_t size_of(const struct kernel_symbols *found, uint64_t start)
{
	uint64_t size = kernel_symbols_next(found, start) - start;

	return size <= MAX_FUNCTION_SIZE ? size : ASSUMED_SIZE;
}

static int check_stack_limit(void)
{
	FILE *file __fclose = fopen("/proc/sys/kernel/perf_event_max_stack", "re");
	char text[32];

	if (!file || !fgets(text, sizeof(text), file) ||
	    strtol(text, NULL, 10) >= MAX_KERNEL_FRAMES)
		return 0;
	return fail(
		"--under kernel:FUNC needs the whole kernel stack, and kernel.perf_event_max_stack cuts it\n"
		"  set that to %d or more",
		MAX_KERNEL_FRAMES);
}

static int mark_functions(const struct predicate *predicate, struct walk_settings *settings,
			  struct kernel_symbols *found, struct strings *description)
{
	if (check_stack_limit() || kallsyms_find(predicate->name, true, found))
		return -1;
	if (!found->items[0].address)
		return fail("/proc/kallsyms hides the address of %s\n"
			    "  run perfgate as root, with kernel.kptr_restrict below 2",
			    found->items[0].name);
	if (settings->nr_kernel_ranges + found->count > MAX_KERNEL_RANGES)
		return fail("%s %s makes %zu kernel functions in all, and the limit is %d\n"
			    "  narrow the glob, or name a function that calls them",
			    predicate->option, predicate->value,
			    settings->nr_kernel_ranges + found->count, MAX_KERNEL_RANGES);
	for (size_t i = 0; i < found->count; i++) {
		uint64_t start = found->items[i].address;
		uint64_t size = size_of(found, start);

		settings->kernel_ranges[settings->nr_kernel_ranges++] =
			(struct kernel_range){ start, size, predicate->mark };
		strings_take(description, xformat("%s kernel 0x%" PRIx64 "-0x%" PRIx64 " %s",
						  predicate->option + 2, start, start + size,
						  found->items[i].name));
	}
	return 0;
}

int kernel_code_mark(const struct predicate *predicate, struct walk_settings *settings,
		     struct kernel_symbols *found, struct strings *description)
{
	return predicate->kind == CODE_SYSCALL
		       ? mark_syscalls(predicate, settings, description)
		       : mark_functions(predicate, settings, found, description);
}

static bool read_code(const struct gate *gate, uint64_t start, uint64_t size, struct bytes *code)
{
	struct programs *programs = gate_programs(gate);

	while (code->size < size) {
		__u64 piece[] = { start + code->size, MIN(size - code->size, KERNEL_PIECE_SIZE) };

		if (program_run(programs->progs.perfgate_read_code, piece, sizeof(piece)))
			return false;
		bytes_add(code, programs->bss->kernel_piece, piece[1]);
	}
	return true;
}

static bool is_marked(const struct walk_settings *settings, uint8_t mark, uint64_t address)
{
	for (size_t i = 0; i < settings->nr_kernel_ranges; i++) {
		const struct kernel_range *range = &settings->kernel_ranges[i];

		if ((range->marks & mark) && address - range->start < range->size)
			return true;
	}
	return false;
}

static bool leaves_by_a_jump(const struct bytes *code, uint64_t start, uint8_t mark,
			     const struct walk_settings *settings,
			     const struct kernel_symbols *found)
{
	struct instruction insn;

	for (size_t at = 0; decode_bytes(code->at + at, code->size - at, start + at, &insn);
	     at += insn.length)
		if ((insn.flow == FLOW_JUMP || insn.flow == FLOW_BRANCH) &&
		    !is_marked(settings, mark, insn.target) &&
		    !kernel_symbols_is_return_thunk(found, insn.target))
			return true;
	return false;
}

void kernel_code_warn_of_tail_calls(const struct gate *gate, const struct predicate *predicate,
				    const struct walk_settings *settings,
				    const struct kernel_symbols *found)
{
	for (size_t i = 0; i < found->count; i++) {
		struct bytes code __cleanup(bytes_free) = {};
		uint64_t start = found->items[i].address;

		if (read_code(gate, start, size_of(found, start), &code) &&
		    !leaves_by_a_jump(&code, start, predicate->mark, settings, found))
			continue;
		diag_warn(
			"%s %s may miss samples: the kernel's %s can end in a tail call, which takes it off the stack\n"
			"  use --in %s, or syscall:NAME for a system call, or name its callee too",
			predicate->option, predicate->value, found->items[i].name,
			predicate->value);
		return;
	}
}
