/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that perfgate does with Go's tables, on bytes that may be anything. */
#ifndef PERFGATE_SELFTESTS_READ_GO_H
#define PERFGATE_SELFTESTS_READ_GO_H

#include <string.h>

#include "elf/gopclntab.h"
#include "unwind/go.h"
#include "util/diag.h"

static inline bool wants_main(void *context __maybe_unused, const char *name)
{
	return strstr(name, "main.m");
}

static inline void require_code(void *image, struct extent code, const char *caller __maybe_unused)
{
	if (code.end <= code.start || !image_bytes(image, code.start, code.end - code.start, NULL))
		abort();
}

/* False if any were refused. */
static inline bool read_go(struct image *image)
{
	struct rule_ranges ranges __cleanup(rule_ranges_free) = { .set = rule_set_new() };
	struct strings messages __cleanup(strings_free) = {};
	bool refused;

	diag_divert(&messages);
	refused = go_add_rules(image, &ranges);
	diag_divert(NULL);
	if (messages.count != refused)
		abort();
	rule_ranges_sort(&ranges);
	rule_set_free(ranges.set);
	return !gopclntab_find_inlined(
		       image_gopclntab(image),
		       &(struct go_inline_search){ wants_main, require_code, image }) &&
	       !refused;
}

#endif
