// SPDX-License-Identifier: GPL-2.0-only
/*
 * classify PROGRAM [LIBRARY]: what the exit finder makes of each function that a file exports.
 * The columns are verdict, name, address, file offset of the code that runs, shape and reason.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

#include "symbols/exits.h"
#include "symbols/image_set.h"
#include "symbols/names.h"

static const char *shape_of(const struct image *image, const struct symbol *function,
			    const struct exits *exits)
{
	struct extent own = image_extent_at(image, function->address);
	bool elsewhere = exits->may_repeat;

	if (function->ifunc)
		return "ifunc";
	for (size_t i = 0; i < exits->sites.count; i++) {
		const struct site *site = &exits->sites.items[i];

		if (site->actions & PROBE_INDIRECT_TAIL_CALL)
			return "pointer";
		elsewhere |= site->image != image || !extent_holds(own, site->address);
	}
	return elsewhere ? "direct" : "plain";
}

/* An IFUNC's choice is asked of the loader, so it is known only in a library that we use too. */
static uint64_t code_offset(const struct image *image, const struct symbol *function)
{
	uint64_t address = function->address, offset = 0;

	if (function->ifunc) {
		void *library = dlopen(basename(image_name(image)), RTLD_LAZY | RTLD_NOLOAD);
		void *chosen = library ? dlsym(library, function->name) : NULL;
		Dl_info info;

		if (!chosen || !dladdr(chosen, &info))
			return 0;
		address = (char *)chosen - (char *)info.dli_fbase;
	}
	image_bytes(image, address, 1, &offset);
	return offset;
}

static void classify(const struct images *scope, const struct image *image,
		     const struct symbol *function)
{
	struct exits exits __cleanup(exits_free) = {};
	const char *problem = exits_find(scope, image, function, &exits);
	const char *verdict = "exact", *reason = problem ?: exits.doubt;

	if (!reason && names_ifunc_twin(image, function))
		reason = "shares its code with another IFUNC";
	if (reason)
		verdict = problem ? "refused" : "warned";
	printf("%s\t%s\t0x%" PRIx64 "\t0x%" PRIx64 "\t%s\t%s\n", verdict, function->name,
	       function->address, code_offset(image, function), shape_of(image, function, &exits),
	       reason ?: "");
}

int main(int argc, char **argv)
{
	struct image_set set __cleanup(image_set_free) = {};
	struct target target = { .program = argv[1] };
	const struct link_list *exports;
	const struct image *image;

	if (argc < 2 || image_set_load(&set, &target))
		return 1;
	image = image_set_find(&set, "--in", argv[argc > 2 ? 2 : 1]);
	if (!image)
		return 1;
	exports = &image_links(image)->exports;
	for (size_t i = 0; i < exports->count; i++) {
		const struct link *export = &exports->items[i];
		struct symbol function = { .name = export->name,
					   .address = export->address,
					   .ifunc = export->ifunc };

		classify(&set.all, image, &function);
	}
	return 0;
}
