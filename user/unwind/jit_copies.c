// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "unwind/jit_copies.h"
#include "util/text.h"

struct file_mapping {
	uint64_t start, end, offset;
	uint64_t major, minor, inode;
};

/* Each line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
static void load(struct jit_copies *copies, pid_t pid)
{
	char *path __free = xformat("/proc/%d/maps", pid), *line __free = NULL, *at;
	FILE *maps __fclose = fopen(path, "re");
	size_t size = 0;

	copies->loaded = true;
	while (maps && getline(&line, &size, maps) > 0) {
		struct file_mapping mapping;

		mapping.start = strtoull(line, &at, 16);
		mapping.end = strtoull(at + 1, &at, 16);
		if (!text_after(at, " r-xp "))
			continue;
		mapping.offset = strtoull(at + strlen(" r-xp "), &at, 16);
		mapping.major = strtoull(at, &at, 16);
		mapping.minor = strtoull(at + 1, &at, 16);
		mapping.inode = strtoull(at, NULL, 10);
		if (mapping.inode)
			list_add(copies, mapping);
	}
}

static const struct file_mapping *find(const struct jit_copies *copies, uint64_t address)
{
	for (size_t i = 0; i < copies->count; i++)
		if (address >= copies->items[i].start && address < copies->items[i].end)
			return &copies->items[i];
	return NULL;
}

void jit_copies_add(struct jit_copies *copies, pid_t pid, struct jit_range range,
		    struct jit_code *code)
{
	const struct file_mapping *original;

	if (!copies->loaded)
		load(copies, pid);
	original = find(copies, range.start);
	for (size_t i = 0; original && i < copies->count; i++) {
		const struct file_mapping *other = &copies->items[i];
		uint64_t shift =
			(other->start - other->offset) - (original->start - original->offset);
		struct jit_range copy = range;

		copy.start += shift;
		copy.end += shift;
		if (shift && other->inode == original->inode && other->major == original->major &&
		    other->minor == original->minor && copy.start >= other->start &&
		    copy.start < copy.end && copy.end <= other->end)
			jit_code_add(code, copy);
	}
}

void jit_copies_forget(struct jit_copies *copies)
{
	free(copies->items);
	*copies = (struct jit_copies){};
}
