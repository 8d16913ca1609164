// SPDX-License-Identifier: GPL-2.0-only
/*
 * Given a binary's build id, perf takes names from no other build, so only a binary with nameless
 * frames can be amiss. Given none, it trusts whatever is at the path, and only the dates can tell.
 */
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "perf/cache.h"
#include "perfdata/tally.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"
#include "viewer/binaries.h"
#include "viewer/shown.h"

#define MOST_NAMED 5

struct suspect {
	struct binary binary;
	bool has_names, missing, newer;
};

struct suspects {
	struct suspect *items;
	size_t count;
};

/* The rest is code that a JIT compiler made, or memory that never was a file. */
static bool is_binary(const char *name)
{
	static const char *const others[] = { "//", "/memfd:", "/dev/zero", "/SYSV",
					      "/anon_hugepage" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (text_after(name, others[i]))
			return false;
	if (!fnmatch("/tmp/perf-*.map", name, 0))
		return false;
	return *name == '/' || !strcmp(name, KERNEL_NAME) || !strcmp(name, VDSO_NAME);
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static void find_suspects(struct suspects *suspects, const char *recording,
			  const struct keys *files)
{
	struct stat recorded = {}, file;

	stat(recording, &recorded);
	for (size_t i = 0; i < files->count; i++) {
		struct suspect suspect = { .binary.name = files->items[i].bytes,
					   .has_names = files->items[i].value };

		if (!is_binary(suspect.binary.name))
			continue;
		if (*suspect.binary.name == '/') {
			suspect.missing = stat(suspect.binary.name, &file);
			suspect.newer = !suspect.missing && S_ISREG(file.st_mode) &&
					is_later(file.st_mtim, recorded.st_mtim);
		}
		if (!suspect.has_names || suspect.newer)
			list_add(suspects, suspect);
	}
}

static void offer_id(struct suspects *suspects, const char *name, const struct build_id *id)
{
	for (size_t i = 0; i < suspects->count; i++) {
		struct binary *binary = &suspects->items[i].binary;

		if (!binary->id.size && !strcmp(binary->name, name))
			binary->id = *id;
	}
}

static void take_listed_ids(struct suspects *suspects, char *perf, const char *recording)
{
	char *const argv[] = { perf, "buildid-list", "--force", "-i", (char *)recording, NULL };
	char *listing __free = process_capture(argv);
	char *rest = listing, *line;

	while ((line = strsep(&rest, "\n"))) {
		struct build_id id;
		const char *name = build_id_parse(line, &id);

		offer_id(suspects, name + strspn(name, " "), &id);
	}
}

static void take_mapped_id(void *suspects, const char *record, size_t size)
{
	struct code_mapping mapping;

	if (!code_mapping_parse(&mapping, record, size))
		return;
	offer_id(suspects, mapping.name, &mapping.id);
	free(mapping.name);
}

/* With --buildid-mmap, perf lists no ids: each mapping has its own. */
static void take_mapped_ids(struct suspects *suspects, const char *recording)
{
	for (size_t i = 0; i < suspects->count; i++) {
		if (!suspects->items[i].binary.id.size) {
			tally_add(&(struct tally){ .visit = take_mapped_id, .context = suspects },
				  recording);
			return;
		}
	}
}

static const char *what_is_amiss(const struct suspect *suspect, const struct perf_cache *cache)
{
	const struct binary *binary = &suspect->binary;
	struct build_id now;

	if (!binary->id.size && suspect->newer)
		return "is newer than the recording, which has no build id for it, so its functions' names may be wrong";
	if (suspect->has_names || (binary->id.size && perf_cache_has(cache, binary)))
		return NULL;
	if (suspect->missing)
		return "is missing, and perf's build-id cache has no copy, so its functions have no names";
	if (!binary->id.size)
		return NULL;
	if (!strcmp(binary->name, VDSO_NAME))
		return "is not in perf's build-id cache, so its functions have no names";
	now = build_id_read(binary->name);
	if (build_id_equal(&now, &binary->id))
		return NULL;
	return "has changed since the recording, and perf's build-id cache has no copy, so its functions have no names";
}

static void warn_of_suspects(const struct suspects *suspects, const struct perf_cache *cache)
{
	size_t amiss = 0;

	for (size_t i = 0; i < suspects->count; i++) {
		const struct suspect *suspect = &suspects->items[i];
		const char *problem = what_is_amiss(suspect, cache);
		char *name __free = shown_lines(suspect->binary.name);

		if (!problem || ++amiss > MOST_NAMED)
			continue;
		diag_warn(
			"%s %s\n  %s", name, problem,
			suspect->binary.id.size
				? "unpack the recording's 'perf archive' here, or add the recorded build with 'perf buildid-cache -a FILE'"
				: "put the recorded build back, or record again");
	}
	if (amiss > MOST_NAMED)
		diag_warn("%zu more of the binaries with samples changed or went missing\n"
			  "  'perf buildid-list' lists the recorded builds",
			  amiss - MOST_NAMED);
}

void binaries_warn(const char *recording, const struct keys *files, const char *cache_directory)
{
	struct perf_cache cache;
	char *perf __free = process_find_program("perf");
	struct suspects suspects = {};

	find_suspects(&suspects, recording, files);
	if (suspects.count && perf && !perf_cache_find(&cache, perf, cache_directory)) {
		take_listed_ids(&suspects, perf, recording);
		take_mapped_ids(&suspects, recording);
		warn_of_suspects(&suspects, &cache);
	}
	free(suspects.items);
}
