// SPDX-License-Identifier: GPL-2.0-only
/* Damaged copies of a real library. */
#include <dlfcn.h>
#include <link.h>

#include "read_elf.h"
#include "tap.h"

static char original[1 << 20], damaged[sizeof(original)];
static size_t size;

static void the_whole_file_is_read(void)
{
	CHECK(read_elf(original, size) == FUNCTIONS_TRIED);
}

static void every_truncation_is_refused(void)
{
	for (size_t length = 0; length < size; length += 1 + length / 16)
		CHECK(read_elf(original, length) == -1);
	CHECK(read_elf(original, size - 1) == -1);
}

static void damage_is_survived(void)
{
	int refused = 0, partly_read = 0;

	for (int round = 0; round < 300; round++) {
		/* The headers at either end, or anywhere. */
		size_t span = round % 3 ? 2048 : size, start = round % 3 == 2 ? size - span : 0;
		int gated;

		memcpy(damaged, original, size);
		for (size_t i = 0; i < span / 100; i++)
			damaged[start + seeded_random() % span] = (char)seeded_random();
		gated = read_elf(damaged, size);
		refused += gated < 0;
		partly_read += gated >= 0 && gated < FUNCTIONS_TRIED;
	}
	CHECK(refused > 0 && partly_read > 0);
}

int main(void)
{
	void *library = dlopen("libgcc_s.so.1", RTLD_LAZY);
	FILE *file __fclose = NULL;
	struct link_map *map;

	if (library && !dlinfo(library, RTLD_DI_LINKMAP, &map))
		file = fopen(map->l_name, "r");
	if (!file)
		return 1;
	size = fread(original, 1, sizeof(original), file);
	RUN(the_whole_file_is_read);
	RUN(every_truncation_is_refused);
	RUN(damage_is_survived);
	return tap_done();
}
