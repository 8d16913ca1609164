// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "arch/arch.h"
#include "symbols/kallsyms.h"
#include "symbols/syscalls.h"
#include "unwind/kernel_code.h"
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

static int mark_functions(const struct predicate *predicate, struct walk_settings *settings,
			  struct strings *description)
{
	struct kernel_symbols found __cleanup(kernel_symbols_free) = {};

	if (kallsyms_find(predicate->name, true, &found))
		return -1;
	if (!found.items[0].address)
		return fail("/proc/kallsyms hides the address of %s\n"
			    "  run perfgate as root, with kernel.kptr_restrict below 2",
			    found.items[0].name);
	if (settings->nr_kernel_ranges + found.count > MAX_KERNEL_RANGES)
		return fail("%s %s makes %zu kernel functions in all, and the limit is %d\n"
			    "  narrow the glob, or name a function that calls them",
			    predicate->option, predicate->value,
			    settings->nr_kernel_ranges + found.count, MAX_KERNEL_RANGES);
	for (size_t i = 0; i < found.count; i++) {
		uint64_t start = found.items[i].address;
		uint64_t size = kernel_symbols_next(&found, start) - start;

		size = size <= MAX_FUNCTION_SIZE ? size : ASSUMED_SIZE;
		settings->kernel_ranges[settings->nr_kernel_ranges++] =
			(struct kernel_range){ start, size, predicate->mark };
		strings_take(description, xformat("%s kernel 0x%" PRIx64 "-0x%" PRIx64 " %s",
						  predicate->option + 2, start, start + size,
						  found.items[i].name));
	}
	return 0;
}

int kernel_code_mark(const struct predicate *predicate, struct walk_settings *settings,
		     struct strings *description)
{
	return predicate->kind == CODE_SYSCALL ? mark_syscalls(predicate, settings, description)
					       : mark_functions(predicate, settings, description);
}
