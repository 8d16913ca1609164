// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only a loader knows the search rules, but the one that a program asks for may be any code at all.
 * So the system's is asked, which for a listing maps the files and runs none of them.
 */
#include <string.h>

#include "arch/arch.h"
#include "symbols/libraries.h"
#include "util/diag.h"
#include "util/process.h"

static bool has_dynamic_tag(const struct image *image, int64_t tag)
{
	size_t count;
	const Elf64_Phdr *segments = image_segments(image, &count);

	for (size_t i = 0; i < count; i++) {
		/* As for the loader, the table ends at DT_NULL, whatever its segment's size. */
		for (uint64_t at = segments[i].p_vaddr; segments[i].p_type == PT_DYNAMIC;
		     at += sizeof(Elf64_Dyn)) {
			const void *bytes = image_bytes(image, at, sizeof(Elf64_Dyn), NULL);
			Elf64_Dyn entry = {};

			if (bytes)
				memcpy(&entry, bytes, sizeof(entry));
			if (entry.d_tag == tag)
				return true;
			if (entry.d_tag == DT_NULL)
				break;
		}
	}
	return false;
}

/* Where the loader that @image asks for really is, unless it is the system's. To be freed. */
static char *foreign_loader(const struct image *image)
{
	char *ours __free = realpath(arch_system_loader(), NULL);
	char *theirs = image_interpreter(image) ? realpath(image_interpreter(image), NULL) : NULL;

	if (!theirs || !ours || strcmp(theirs, ours) != 0)
		return theirs;
	free(theirs);
	return NULL;
}

/* Each line is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". */
static void read_listing(char *listing, struct strings *paths)
{
	char *line;

	while ((line = strsep(&listing, "\n"))) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
		char *path = arrow ? arrow + 4 : line + strspn(line, "\t");

		if (!address || address <= path)
			continue;
		address[-1] = '\0';
		if (arrow || strchr(path, '/'))
			strings_add(paths, path);
	}
}

void libraries_list(const struct image *image, struct strings *paths)
{
	char *program __free = realpath(image_name(image), NULL);
	char *foreign __free = foreign_loader(image);
	struct strings argv __cleanup(strings_free) = {};
	const char *searched = getenv("LD_LIBRARY_PATH") ?: "";
	char *listing __free = NULL;

	if (!program || !has_dynamic_tag(image, DT_NEEDED))
		return;
	if (has_dynamic_tag(image, DT_AUDIT) || has_dynamic_tag(image, DT_DEPAUDIT)) {
		diag_warn(
			"the libraries of %s were not read: listing them would run its audit library\n"
			"  name a library by its path, as in /lib/libc.so.6:FUNC, or use -p",
			image_name(image));
		return;
	}
	strings_add(&argv, arch_system_loader());
	/* Another loader, such as musl's, keeps its C library beside it. */
	if (foreign) {
		strings_add(&argv, "--library-path");
		strings_take(&argv, xformat("%s%s%.*s", searched, *searched ? ":" : "",
					    (int)(basename(foreign) - foreign), foreign));
	}
	strings_add(&argv, "--list");
	strings_add(&argv, program);
	listing = process_capture(argv.items);
	read_listing(listing, paths);
	if (!foreign)
		return;
	for (size_t i = 0; i < paths->count; i++) {
		if (!strcmp(paths->items[i], arch_system_loader())) {
			free(paths->items[i]);
			paths->items[i] = xstrdup(image_interpreter(image));
		}
	}
	strings_add(paths, image_interpreter(image));
}
