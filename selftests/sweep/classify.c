// SPDX-License-Identifier: GPL-2.0-only
/* classify PROGRAM [LIBRARY]: what the exit finder makes of each function that a file exports. */
#include <string.h>

#include "symbols/exits.h"
#include "symbols/image_set.h"

int main(int argc, char **argv)
{
	struct image_set set __cleanup(image_set_free) = {};
	const struct link_list *exports;
	const struct image *image;

	if (argc < 2 || image_set_load(&set, &(struct target){ .program = argv[1] }))
		return 1;
	image = image_set_find(&set, argv[argc > 2 ? 2 : 1]);
	if (!image)
		return 1;
	exports = &image_links(image)->exports;
	for (size_t i = 0; i < exports->count; i++) {
		const struct link *export = &exports->items[i];
		struct symbol function = { .name = export->name, .address = export->address, .ifunc = export->ifunc };
		struct exits exits __cleanup(exits_free) = {};
		const char *problem = exits_find(&set.all, image, &function, &exits);

		printf("%s\t%s\t%zu\t%s\n", problem ? "refused" : exits.doubt ? "warned" : "exact",
		       export->name, exits.sites.count, problem ?: exits.doubt ?: "");
	}
	return 0;
}
