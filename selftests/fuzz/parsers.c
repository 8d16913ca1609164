// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's entry to each parser that perfgate has. The input's first bytes choose which. */
#include <string.h>

#include "profiler/perf_options.h"
#include "recording/tally.h"
#include "selftests/unit/read_elf.h"

static void read_recording(const uint8_t *bytes, size_t size)
{
	int fd __close = file_holding(bytes, size);
	char *path __free = xformat("/proc/self/fd/%d", fd);

	tally_add(&(struct tally){}, path);
}

/* As a duration, as perf's help, and as a typed name with a symbol on the next line. */
static void read_text(const uint8_t *bytes, size_t size)
{
	struct perf_options options __cleanup(perf_options_free) = {};
	char *text __free = xstrndup((const char *)bytes, size);
	char *symbol = text + strcspn(text, "\n");
	bool negated;
	uint64_t ns;

	text_to_duration(text, &ns);
	json_decref(text_to_json(text));
	perf_options_parse(&options, text);
	if (*symbol)
		*symbol++ = '\0';
	perf_option_by_name(&options, text, &negated);
	for (int glob = 0; glob < 2; glob++) {
		struct spelling spelling __cleanup(spelling_free) = {};

		spelling_init(&spelling, text, glob);
		spelling_matches(&spelling, symbol);
	}
	spelling_suggest(&(struct suggestion){ .typed = text }, symbol);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size >= SELFMAG && !memcmp(bytes, ELFMAG, SELFMAG))
		read_elf(bytes, size);
	else if (size >= strlen("PERF") && !memcmp(bytes, "PERF", strlen("PERF")))
		read_recording(bytes, size);
	else
		read_text(bytes, size);
	return 0;
}
