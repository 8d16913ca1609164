// SPDX-License-Identifier: GPL-2.0-only
/*
 * A copy is DIRECTORY/NAME/ID/elf, and DIRECTORY/.build-id/ID, with a slash after two digits, is a
 * link to its folder. 'perf buildid-cache' adds a file with its debug file, but cannot add the
 * vdso, the kernel's symbols, or a file that is no longer at its path. Those are copied here.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perf/cache.h"
#include "perf/query.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"

/* Each run of perf that ends counts as progress for whoever waits for us. */
#define FILES_PER_RUN 8
#define CHUNK (1 << 20)

int perf_cache_find(struct perf_cache *cache, char *perf, const char *directory)
{
	char *fallback __free = xformat("%s/.debug", getenv("HOME") ?: ".");
	char *configured __free = NULL;

	if (!directory && perf_query_config(perf, "buildid.dir", &configured))
		return -1;
	if (!directory)
		directory = configured && *configured ? configured : fallback;
	cache->perf = perf;
	snprintf(cache->directory, sizeof(cache->directory), "%s", directory);
	return 0;
}

static bool is_kernel(const struct binary *binary)
{
	return !strcmp(binary->name, KERNEL_NAME);
}

static bool is_vdso(const struct binary *binary)
{
	return !strcmp(binary->name, VDSO_NAME);
}

static const char *copy_name(const struct binary *binary)
{
	if (is_kernel(binary))
		return "kallsyms";
	return is_vdso(binary) ? "vdso" : "elf";
}

static char *link_path(const struct perf_cache *cache, const struct binary *binary)
{
	char *id __free = build_id_text(&binary->id);

	return xformat("%s/.build-id/%.2s/%s", cache->directory, id, id + 2);
}

static char *copy_path(const struct perf_cache *cache, const struct binary *binary)
{
	char *link __free = link_path(cache, binary);

	return xformat("%s/%s", link, copy_name(binary));
}

static bool is_at(const struct binary *binary, const char *path)
{
	struct build_id id = build_id_read(path);

	return build_id_equal(&id, &binary->id);
}

/* perf's copy is a hard link if possible, so writing over a program in place changes it too. */
bool perf_cache_has(const struct perf_cache *cache, const struct binary *binary)
{
	char *path __free = copy_path(cache, binary);

	return is_kernel(binary) ? !access(path, R_OK) : is_at(binary, path);
}

static void run_perf(const struct perf_cache *cache, struct strings *paths)
{
	char *list __free = strings_join(paths, ",", ",");
	char *const argv[] = {
		cache->perf, CACHE_OPTION, (char *)cache->directory, "buildid-cache", "--add",
		list,	     NULL
	};
	int null __close = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct spawn_config config = { .output = null, .errors = null, .detached = true };
	pid_t pid = process_spawn(argv, &config);

	if (pid > 0)
		waitpid(pid, NULL, 0);
	strings_free(paths);
	*paths = (struct strings){};
}

static void add_through_perf(const struct perf_cache *cache, const struct binary *binaries,
			     size_t count)
{
	struct strings paths = {};

	for (size_t i = 0; i < count; i++) {
		const struct binary *binary = &binaries[i];
		char *overwritten __free = copy_path(cache, binary);

		if (*binary->name != '/' || strchr(binary->name, ',') ||
		    perf_cache_has(cache, binary) || !is_at(binary, binary->name))
			continue;
		if (!access(overwritten, R_OK))
			unlink(overwritten);
		strings_add(&paths, binary->name);
		if (paths.count == FILES_PER_RUN)
			run_perf(cache, &paths);
	}
	if (paths.count)
		run_perf(cache, &paths);
}

/* These return false with errno set on failure. */

static bool make_parents(const char *path)
{
	for (const char *at = path; *at && (at = strchr(at + 1, '/'));) {
		char *parent __free = xstrndup(path, at - path);

		if (mkdir(parent, 0755) && errno != EEXIST)
			return false;
	}
	return true;
}

static bool copy_contents(const char *source, int to)
{
	char *chunk __free = NULL;
	int from __close = -1;
	uint64_t offset = 0;
	ssize_t got;

	if (!strcmp(source, VDSO_NAME))
		return write_at(to, process_own_vdso(), process_own_vdso_size(), 0);
	from = open(strcmp(source, KERNEL_NAME) != 0 ? source : "/proc/kallsyms",
		    O_RDONLY | O_CLOEXEC);
	if (from < 0)
		return false;
	chunk = xzalloc(CHUNK);
	for (; (got = read(from, chunk, CHUNK)) > 0; offset += got)
		if (!write_at(to, chunk, got, offset))
			return false;
	return !got;
}

/* The copy gets its name only when it is whole. */
static bool copy_file(const char *source, const char *path)
{
	char *partial __free = xformat("%s.XXXXXX", path);
	int fd __close = make_parents(path) ? mkostemp(partial, O_CLOEXEC) : -1;
	int error;

	if (fd < 0)
		return false;
	if (copy_contents(source, fd) && !rename(partial, path))
		return true;
	error = errno;
	unlink(partial);
	errno = error;
	return false;
}

static bool add_copy(const struct perf_cache *cache, const struct binary *binary,
		     const char *source)
{
	char *id __free = build_id_text(&binary->id), *link __free = link_path(cache, binary);
	char *folder __free = xformat("%s/%s", binary->name + (*binary->name == '/'), id);
	char *path __free = xformat("%s/%s/%s", cache->directory, folder, copy_name(binary));
	char *target __free = xformat("../../%s", folder);

	if (!copy_file(source, path) || !make_parents(link))
		return false;
	/* It may lead to a folder whose copy is gone. */
	unlink(link);
	return !symlink(target, link) || errno == EEXIST;
}

static const char *find_source(const struct binary *binary)
{
	if (is_at(binary, binary->name))
		return binary->name;
	return is_at(binary, binary->mapped) ? binary->mapped : NULL;
}

void perf_cache_add(const struct perf_cache *cache, const struct binary *binaries, size_t count)
{
	add_through_perf(cache, binaries, count);
	for (size_t i = 0; i < count; i++) {
		const struct binary *binary = &binaries[i];
		const char *source = perf_cache_has(cache, binary) ? NULL : find_source(binary);

		if (!source || add_copy(cache, binary, source))
			continue;
		diag_warn(
			"cannot write perf's build-id cache %s: %s\n"
			"  the recording is whole, but needs its binaries unchanged; choose another place with " CACHE_OPTION
			", or none with -N",
			cache->directory, strerror(errno));
		return;
	}
}
