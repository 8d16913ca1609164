// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "symbols/kallsyms.h"
#include "symbols/spelling.h"
#include "util/diag.h"

int kallsyms_find(const char *pattern, bool with_cold_parts, struct kernel_symbols *found)
{
	FILE *symbols __fclose = fopen("/proc/kallsyms", "re");
	struct spelling spelling __cleanup(spelling_free) = {};
	struct suggestion suggestion = { .typed = pattern };
	char *line __free = NULL, *hint __free = NULL;
	size_t size = 0;

	if (!symbols)
		return fail("cannot read /proc/kallsyms: %s\n  boot a kernel with CONFIG_KALLSYMS",
			    strerror(errno));
	spelling_init(&spelling, pattern, true);
	/* "ADDRESS TYPE NAME", and "\t[MODULE]" if it is in one. */
	while (getline(&line, &size, symbols) > 0) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);
		char *name = rest + MIN(strlen(rest), strlen(" T "));

		name[strcspn(name, "\t\n")] = '\0';
		if (!*name || !strchr("tTW", rest[1]))
			continue;
		list_add(&found->starts,
			 (struct kernel_start){ address, arch_is_return_thunk(name) });
		if (text_after(name, "__pfx_") || text_after(name, "__cfi_"))
			continue;
		if (spelling_matches(&spelling, name) ||
		    (with_cold_parts && spelling_matches_part(&spelling, name)))
			list_add(found, (struct kernel_symbol){ xstrdup(name), address });
		else if (!found->count)
			suggestion_offer(&suggestion, name);
	}
	if (found->count)
		return 0;
	hint = suggestion_hint(
		&suggestion, "kernel:",
		"it may be inlined, or in a module that is not loaded; see /proc/kallsyms");
	return fail("no function '%s' in the kernel\n  %s", pattern, hint);
}

uint64_t kernel_symbols_next(const struct kernel_symbols *found, uint64_t address)
{
	uint64_t next = 0;

	for (size_t i = 0; i < found->starts.count; i++) {
		uint64_t start = found->starts.items[i].address;

		if (start > address && (!next || start < next))
			next = start;
	}
	return next;
}

bool kernel_symbols_is_return_thunk(const struct kernel_symbols *found, uint64_t address)
{
	for (size_t i = 0; i < found->starts.count; i++)
		if (found->starts.items[i].address == address &&
		    found->starts.items[i].is_return_thunk)
			return true;
	return false;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++)
		free(symbols->items[i].name);
	free(symbols->items);
	free(symbols->starts.items);
}
