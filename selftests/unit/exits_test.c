// SPDX-License-Identifier: GPL-2.0-only
/* The exit finder, on functions of this program. In assembly, so that no compiler reshapes them. */
#include "symbols/exits.h"
#include "symbols/landings.h"
#include "symbols/names.h"
#include "tap.h"

#define FUNCTION(name, body)                                                      \
	asm(".text; .type " #name ", %function; " #name ": .cfi_startproc; " body \
	    "; .cfi_endproc; .size " #name ", . - " #name)

static struct image *image;
static struct exits exits;

static struct symbol function_named(const char *name)
{
	struct spelling spelling __cleanup(spelling_free) = {};
	struct symbol function = {};
	struct symbols found = {};

	spelling_init(&spelling, name, false);
	names_find(image, &spelling, &found);
	if (CHECK(found.count == 1))
		function = found.items[0];
	free(found.items);
	return function;
}

static const char *find(const char *name)
{
	struct symbol function = function_named(name);

	exits_free(&exits);
	return exits_find(&(struct images){ &image, 1 }, image, &function, &exits);
}

static unsigned int actions_in(const char *name, uint64_t first, uint64_t last)
{
	uint64_t start = function_named(name).address;
	unsigned int actions = 0;

	for (size_t i = 0; i < exits.sites.count; i++)
		if (exits.sites.items[i].address >= start + first &&
		    exits.sites.items[i].address <= start + last)
			actions |= exits.sites.items[i].actions;
	return actions;
}

static unsigned int actions_at(const char *name, uint64_t offset)
{
	return actions_in(name, offset, offset);
}

#include "exit_shapes.h"

int main(void)
{
	const char *problem;

	image = image_open("/proc/self/exe", "exits_test", &problem);
	if (!image)
		return 1;
	RUN(returns_are_instructions_not_bytes);
	RUN(jumps_within_are_not_exits);
	RUN(jumps_out_are_followed);
	RUN(an_unknown_target_is_met_at_the_callers);
	RUN(unsafe_probes_are_moved_or_refused);
	RUN(landings_are_found_by_their_instructions);
	exits_free(&exits);
	image_close(image);
	return tap_done();
}
