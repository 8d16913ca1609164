// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <string.h>

#include "arch/arch.h"
#include "bpf/shared/settings.h"
#include "symbols/syscalls.h"
#include "util/diag.h"
#include "util/text.h"

/* Tracepoints and kernel symbols use the kernel's own names, such as newuname for uname. */
static bool is_kernel_name(const char *typed, const char *name)
{
	char *ours __free = arch_syscall_function(name),
		   *theirs __free = arch_syscall_function(typed);

	return !strcmp(ours, theirs);
}

int syscalls_find(const char *pattern, struct ints *numbers)
{
	struct suggestion suggestion = { .typed = text_after(pattern, "sys_") ?: pattern };
	size_t before = numbers->count;
	char *hint __free = NULL;
	long number;

	if (text_to_number(pattern, MAX_SYSCALLS - 1, &number)) {
		list_add(numbers, (int)number);
		return 0;
	}
	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		const char *name = arch_syscall_name(nr);

		if (!name)
			continue;
		if (!fnmatch(pattern, name, 0) || is_kernel_name(pattern, name))
			list_add(numbers, nr);
		suggestion_offer(&suggestion, name);
	}
	if (numbers->count > before)
		return 0;
	hint = suggestion_hint(&suggestion, "syscall:",
			       "see syscalls(2) for the names, or give a number below 1024");
	return fail("no system call '%s'\n  %s", pattern, hint);
}
