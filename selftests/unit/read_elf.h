/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that perfgate does with a file, on bytes that may be anything. */
#ifndef PERFGATE_SELFTESTS_READ_ELF_H
#define PERFGATE_SELFTESTS_READ_ELF_H

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "read_go.h"
#include "read_unwind.h"
#include "symbols/debuginfo.h"
#include "symbols/exits.h"
#include "symbols/landings.h"
#include "symbols/names.h"
#include "symbols/ranges.h"
#include "symbols/sizeless.h"
#include "symbols/usdt.h"
#include "util/diag.h"

#define FUNCTIONS_TRIED 24

static inline int file_holding(const void *bytes, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		abort();
	return fd;
}

/* A probe outside the file's code would be planted in something else. */
static inline void require_in_file(const struct sites *sites)
{
	for (size_t i = 0; i < sites->count; i++)
		if (!image_bytes(sites->items[i].image, sites->items[i].address, 1, NULL))
			abort();
}

/* As --under does, at the start and for a file that comes later. */
static inline void find_ranges(struct image *image, const char *name, struct code_ranges *ranges)
{
	struct image_set set = { .all = { &image, 1 }, .of_target = { &image, 1 }, .loaded = true };
	struct strings messages __cleanup(strings_free) = {};
	struct range_search *search;

	unsetenv("DEBUGINFOD_URLS");
	diag_divert(&messages);
	search = range_search_start("--under", name, &set, &(struct target){}, ranges);
	if (search)
		range_search_extend(search, image, ranges);
	range_search_free(search);
	diag_divert(NULL);
}

/* Returns how many functions could be gated, or -1 if the file was refused. */
static inline int read_elf(const void *bytes, size_t size)
{
	int fd __close = file_holding(bytes, size), gated = 0;
	char *path __free = xformat("/proc/self/fd/%d", fd);
	struct spelling all __cleanup(spelling_free) = {};
	struct strings mismatched __cleanup(strings_free) = {};
	struct sites landings __cleanup(sites_free) = {};
	struct usdts usdts __cleanup(usdts_free) = {};
	struct code_ranges ranges __cleanup(code_ranges_free) = {};
	struct symbols functions = {};
	const char *problem;
	struct image *image = image_open(path, "/nonexistent/input", &problem);

	if (!image)
		return -1;
	debuginfo_attach(image, "", &mismatched);
	sizeless_add(image);
	image_interpreter(image);
	if (image_is_go(image))
		read_go(image);
	spelling_init(&all, "*", true);
	names_find(image, &all, &functions);
	names_suggest(image, &(struct suggestion){ .typed = "mian" });
	find_ranges(image, "*a*", &ranges);
	find_ranges(image, "main", &ranges);
	build_table(image, &ranges);
	for (size_t i = 0; i < functions.count && i < FUNCTIONS_TRIED; i++) {
		struct exits exits __cleanup(exits_free) = {};

		gated += !exits_find(&(struct images){ &image, 1 }, image, &functions.items[i],
				     &exits);
		require_in_file(&exits.sites);
		names_ifunc_twin(image, &functions.items[i]);
	}
	landings_find(image, &landings);
	usdts_find(image, &usdts);
	for (size_t i = 0; i < usdts.count; i++) {
		struct formula arguments[MAX_USDT_ARGUMENTS];

		usdt_read_arguments(image, &usdts.items[i], arguments);
		if (strlen(usdts.items[i].provider) + strlen(usdts.items[i].name) < size)
			sites_add(&landings, image, usdts.items[i].address, 0);
	}
	require_in_file(&landings);
	free(functions.items);
	image_close(image);
	return gated;
}

#endif
