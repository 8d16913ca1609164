// SPDX-License-Identifier: GPL-2.0-only
#include "tap.h"
#include "viewer/pmus.h"

static void only_the_same_event_is_joined(void)
{
	/* Two events, and the name that the first is shown under if that is not its own. */
	static char *cases[][3] = {
		{ "cpu_atom/cycles/", "cpu_core/cycles/", "cycles" },
		{ "cpu_atom/cycles/Pu", "cpu_core/cycles/Pu", "cycles:Pu" },
		{ "cpu_atom/cycles:ppp/", "cpu_core/cycles:ppp/", "cycles:ppp" },
		{ "cpu_atom/cycles/:u", "cpu_lowpower/cycles/:u", "cycles:u" },
		{ "cpu_atom/ref-cycles,period=9/u", "cpu_core/ref-cycles,period=9/u",
		  "ref-cycles/period=9/u" },
		{ "armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/", "cycles" },
		{ "cpu_atom/cycles/u", "cpu_core/cycles/k" },
		{ "cpu_atom/cycles/", "cpu_atom/cycles/" },
		{ "cpu_atom/cycles/", "cpu_core/instructions/" },
		{ "cpu_atom/event=0x3c/", "cpu_core/event=0x3c/" },
		{ "cpu_atom/r1a/", "cpu_core/r1a/" },
		{ "cpu_atom//", "cpu_core//" },
		{ "cpu-clock/period=9/", "task-clock/period=9/" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *name __free = event_across_pmus(&(struct strings){ cases[i], 2 }, 0);

		CHECK_TEXT(name, cases[i][2] ?: cases[i][0]);
	}
}

int main(void)
{
	RUN(only_the_same_event_is_joined);
	return tap_done();
}
