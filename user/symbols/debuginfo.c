// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

#include "symbols/debuginfo.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define MAX_BUILD_ID 64

/* In hexadecimal, to be freed; or NULL. */
static char *build_id_of(const struct image *image)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(image_elf(image), &bytes);
	char *text;

	if (size < 2 || size > MAX_BUILD_ID)
		return NULL;
	text = xzalloc(2 * size + 1);
	for (ssize_t i = 0; i < size; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
	return text;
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

struct image *debuginfo_open(const struct image *image, const char *root,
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
