// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's entry to each parser that perfgate has. The input's first bytes choose which. */
#include <string.h>

#include "profiler/perf_options.h"
#include "recording/tally.h"
#include "selftests/unit/read_elf.h"
#include "viewer/profile.h"

static void read_recording(const uint8_t *bytes, size_t size)
{
	int fd __close = file_holding(bytes, size);
	char *path __free = xformat("/proc/self/fd/%d", fd);

	tally_add(&(struct tally){}, path);
}

/* A windows file, and after a zero byte what perf script might print for it. */
static void read_windows(const uint8_t *bytes, size_t size)
{
	struct windows_file file __cleanup(windows_file_free) = {};
	struct profile profile __cleanup(profile_free) = {};
	size_t length = strnlen((const char *)bytes, size);
	FILE *windows __fclose = fmemopen((void *)bytes, length, "r");
	char *problem __free = windows_file_parse(&file, windows);
	FILE *script __fclose = NULL;

	if (problem)
		return;
	if (file.counted && !windows_file_percentile(&file, 9990))
		abort();
	if (length + 1 >= size)
		return;
	script = fmemopen((void *)(bytes + length + 1), size - length - 1, "r");
	profile_read(&profile, script, &file, 0, file.windows.count);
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
	else if (size && *bytes == '{')
		read_windows(bytes, size);
	else
		read_text(bytes, size);
	return 0;
}
