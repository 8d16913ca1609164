// SPDX-License-Identifier: GPL-2.0-only
/*
 * /proc/PID/map_files reaches a file that is deleted, or in another mount namespace. But once
 * overlayfs has copied a file up, the link leads to the copy, with the same inode number, while
 * the process still runs the lower file. Only the page frames tell the two apart.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "elf/file.h"
#include "symbols/mapped_path.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"

#define PAGEMAP_FRAME ((1ULL << 55) - 1)
#define PAGEMAP_PRESENT_FILE ((1ULL << 63) | (1ULL << 61))

/* A page of the page cache that the process has mapped. */
struct page {
	uint64_t offset, frame;
};

/* 0 unless a file's page is there, and we have CAP_SYS_ADMIN. */
static uint64_t frame_at(int pagemap, uint64_t address)
{
	uint64_t entry;

	if (pread(pagemap, &entry, sizeof(entry),
		  (off_t)(address / getpagesize() * sizeof(entry))) != sizeof(entry))
		return 0;
	return (entry & PAGEMAP_PRESENT_FILE) == PAGEMAP_PRESENT_FILE ? entry & PAGEMAP_FRAME : 0;
}

/* The line of /proc/@tid/@file that starts with @prefix, to be freed; or NULL. */
static char *line_starting(pid_t tid, const char *file, const char *prefix)
{
	char *path __free = xformat("/proc/%d/%s", tid, file), *line __free = NULL;
	FILE *lines __fclose = fopen(path, "re");
	size_t size = 0;

	while (lines && getline(&line, &size, lines) > 0)
		if (text_after(line, prefix))
			return xstrndup(line, strcspn(line, "\n"));
	return NULL;
}

/* Breakpoints may have made all the code private, so any mapping of the file will do. */
static struct page find_page(pid_t tid, struct extent place)
{
	char *prefix __free = xformat("%08" PRIx64 "-%08" PRIx64 " ", place.start, place.end);
	char *own __free = line_starting(tid, "maps", prefix), *line __free = NULL, *identity;
	char *maps_path __free = xformat("/proc/%d/maps", tid);
	char *pagemap_path __free = xformat("/proc/%d/pagemap", tid);
	int pagemap __close = open(pagemap_path, O_RDONLY | O_CLOEXEC);
	FILE *maps __fclose = fopen(maps_path, "re");
	struct page page = {};
	size_t size = 0;

	if (!own || !maps)
		return page;
	/* "START-END PERMISSIONS OFFSET DEVICE INODE NAME" */
	strtoul(own + strlen(prefix) + strlen("r-xp "), &identity, 16);
	while (!page.frame && getline(&line, &size, maps) > 0) {
		char *rest;
		uint64_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
		uint64_t offset = strtoul(rest + strlen(" r-xp "), &rest, 16);

		if (!text_after(rest, identity))
			continue;
		for (uint64_t at = start; at < end && !page.frame; at += getpagesize())
			page = (struct page){ offset + at - start, frame_at(pagemap, at) };
	}
	return page;
}

static bool holds_page(const char *path, struct page page)
{
	int pagemap __close = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	int fd __close = file_open_regular(path);
	void *ours = mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, (off_t)page.offset);
	bool same;

	if (ours == MAP_FAILED)
		return false;
	same = frame_at(pagemap, (uintptr_t)ours) == page.frame;
	munmap(ours, 1);
	return same;
}

/* mountinfo writes a space or a comma as \040 or \054. */
static void unescape(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out++ = (char)strtoul((char[]){ in[1], in[2], in[3], 0 }, NULL, 8);
			in += 3;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
}

static long mount_of(const char *path)
{
	int fd __close = open(path, O_PATH | O_CLOEXEC);
	char *file __free = xformat("fdinfo/%d", fd);
	char *line __free = line_starting(getpid(), file, "mnt_id:");

	return line ? strtol(line + strlen("mnt_id:"), NULL, 10) : -1;
}

static void list_lower_layers(pid_t tid, long mount, struct strings *layers)
{
	char *prefix __free = xformat("%ld ", mount);
	char *line __free = line_starting(tid, "mountinfo", prefix);
	char *options = line ? strrchr(line, ' ') : NULL, *option, *layer;

	while ((option = strsep(&options, ","))) {
		char *list = text_after(option, "lowerdir") ? strchr(option, '=') : NULL;

		for (list = list ? list + 1 : NULL; (layer = strsep(&list, ":"));) {
			unescape(layer);
			if (*layer == '/')
				strings_add(layers, layer);
		}
	}
}

/* Any tail of @name may be its path in a layer, as the mount may be bound anywhere. */
static char *find_below(pid_t tid, const char *link, const char *name, struct page page)
{
	char *root __free = xformat("/proc/%d/root", tid);
	char *bare __free = xstrndup(name, (strstr(name, " (deleted)") ?: strchr(name, 0)) - name);
	struct strings layers __cleanup(strings_free) = {};

	list_lower_layers(tid, mount_of(link), &layers);
	for (size_t i = 0; i < 2 * layers.count; i++) {
		for (const char *tail = bare; tail; tail = strchr(tail + 1, '/')) {
			char *path = xformat("%s%s%s", i < layers.count ? "" : root,
					     layers.items[i % layers.count], tail);

			if (holds_page(path, page))
				return path;
			free(path);
		}
	}
	return NULL;
}

char *mapped_path(pid_t tid, struct extent place, const char *name)
{
	char *link = process_mapped_path(tid, place.start, place.end);
	struct statfs system;
	struct page page;
	char *lower;

	if (statfs(link, &system) || system.f_type != OVERLAYFS_SUPER_MAGIC)
		return link;
	page = find_page(tid, place);
	if (!page.frame || holds_page(link, page))
		return link;
	lower = find_below(tid, link, name, page);
	if (lower) {
		free(link);
		return lower;
	}
	/* The page may have moved in between. */
	if (find_page(tid, place).frame == page.frame)
		diag_warn(
			"process %d runs %s from before overlayfs copied it up, and that file is out of reach\n"
			"  its functions will be missed; run perfgate on the host, or restart the process",
			tid, name);
	return link;
}
