// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

#include "elf/file.h"
#include "symbols/debuginfo.h"
#include "symbols/debuginfod.h"
#include "util/diag.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define MAX_BUILD_ID 64

/* In hexadecimal, to be freed; or NULL. */
static char *spell_id(const void *bytes, ssize_t size)
{
	char *text;

	if (size < 2 || size > MAX_BUILD_ID)
		return NULL;
	text = xzalloc(2 * size + 1);
	for (ssize_t i = 0; i < size; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
	return text;
}

static char *build_id_in(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	return spell_id(bytes, size);
}

static char *build_id_of(const struct image *image)
{
	return build_id_in(image_elf(image));
}

bool debuginfo_same_build(const struct image *a, const struct image *b)
{
	char *first __free = build_id_of(a), *second __free = build_id_of(b);

	return first && second && !strcmp(first, second);
}

static bool belongs_to(const struct image *debug, const char *build_id, GElf_Word crc)
{
	char *its_id __free = build_id_of(debug);
	const void *bytes;
	size_t size;

	if (build_id)
		return its_id && !strcmp(its_id, build_id);
	bytes = elf_rawfile(image_elf(debug), &size);
	return crc32_z(0, bytes, size) == crc;
}

static void add_places(struct strings *places, const char *root, const char *file,
		       const char *build_id, const char *link)
{
	int directory = (int)(basename(file) - file);

	if (build_id)
		strings_take(places, xformat("%s" DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root,
					     build_id, build_id + 2));
	if (!link || strchr(link, '/'))
		return;
	strings_take(places, xformat("%s%.*s%s", root, directory, file, link));
	strings_take(places, xformat("%s%.*s.debug/%s", root, directory, file, link));
	strings_take(places, xformat("%s" DEBUG_DIRECTORY "%.*s%s", root, directory, file, link));
}

static struct image *find_debug_file(const struct image *image, const char *root,
				     struct strings *mismatched)
{
	char *real __free = *root ? NULL : realpath(image_name(image), NULL);
	struct strings places __cleanup(strings_free) = {};
	char *build_id __free = build_id_of(image);
	const char *home = getenv("HOME"), *problem;
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(image_elf(image), &crc);

	add_places(&places, root, real ?: image_name(image), build_id, link);
	if (*root)
		add_places(&places, "", image_name(image), build_id, NULL);
	/* Where perf keeps those that it has seen or been given. */
	if (build_id && home)
		strings_take(&places, xformat("%s/.debug/.build-id/%.2s/%s/debug", home, build_id,
					      build_id + 2));
	for (size_t i = 0; i < places.count; i++) {
		struct image *debug = image_open(places.items[i], places.items[i], &problem);

		if (!debug)
			continue;
		if (!image_same_file(debug, image)) {
			if (belongs_to(debug, build_id, crc))
				return debug;
			strings_add(mismatched, places.items[i]);
		}
		image_close(debug);
	}
	return NULL;
}

/* The path in @image's link to a dwz file, or NULL. *@build_id is to be freed. */
static const char *read_dwz_link(const struct image *image, char **build_id)
{
	Elf_Data *data = elf_rawdata(file_section(image_elf(image), ".gnu_debugaltlink"), NULL);
	const char *path = data ? data->d_buf : NULL;
	const char *end = path ? memchr(path, '\0', data->d_size) : NULL;

	*build_id = end ? spell_id(end + 1, path + data->d_size - (end + 1)) : NULL;
	return *build_id ? path : NULL;
}

static bool adopt_dwz(struct image *image, const char *path, const char *build_id)
{
	int fd __close = file_open_regular(path);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	char *its_id __free = build_id_in(elf);

	elf_end(elf);
	if (!its_id || strcmp(its_id, build_id) != 0)
		return false;
	image_adopt_dwz(image, take_fd(&fd));
	return true;
}

/* @holder has @image's DWARF, and its name is a path under @holder_root. */
static void find_dwz(struct image *image, const struct image *holder, const char *holder_root,
		     const char *root)
{
	char *build_id __free = NULL, *file __free = NULL;
	const char *link = read_dwz_link(holder, &build_id);
	struct strings places __cleanup(strings_free) = {};

	if (!link)
		return;
	file = xformat("%s%s", holder_root, image_name(holder));
	if (*link == '/') {
		strings_take(&places, xformat("%s%s", root, link));
		strings_add(&places, link);
	} else {
		char *real __free = realpath(file, NULL);

		strings_take(&places, xformat("%.*s%s", (int)(basename(file) - file), file, link));
		/* A debug file's name by build id is a symbolic link. */
		if (real)
			strings_take(&places, xformat("%s%.*s%s", root,
						      (int)(basename(real) - real), real, link));
	}
	add_places(&places, root, file, build_id, NULL);
	add_places(&places, "", file, build_id, NULL);
	for (size_t i = 0; i < places.count; i++)
		if (adopt_dwz(image, places.items[i], build_id))
			return;
}

void debuginfo_attach(struct image *image, const char *root, struct strings *mismatched)
{
	struct image *debug = find_debug_file(image, root, mismatched);

	image_adopt_debuginfo(image, debug);
	find_dwz(image, debug ?: image, debug ? "" : root, root);
}

static void download_dwz(struct image *image)
{
	char *build_id __free = NULL, *path __free = NULL;

	if (read_dwz_link(image_debuginfo(image), &build_id))
		path = debuginfod_fetch(build_id, image_name(image));
	if (path)
		adopt_dwz(image, path, build_id);
}

bool debuginfo_download(struct image *image)
{
	char *build_id __free = build_id_of(image), *path __free = NULL;
	const char *problem;
	struct image *debug;

	if (!build_id || image_debuginfo(image) || file_section(image_elf(image), ".symtab"))
		return false;
	path = debuginfod_fetch(build_id, image_name(image));
	if (!path)
		return false;
	debug = image_open(path, path, &problem);
	if (debug && belongs_to(debug, build_id, 0)) {
		image_adopt_debuginfo(image, debug);
		download_dwz(image);
		return true;
	}
	diag_note(
		"the downloaded debug file of %s was rejected: %s\n  remove %s, and check the servers in DEBUGINFOD_URLS",
		image_name(image), problem ?: "it is from another build", path);
	if (debug)
		image_close(debug);
	return false;
}
