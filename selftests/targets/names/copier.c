// SPDX-License-Identifier: GPL-2.0-only
/* Calls memcpy five times, with sizes that take different ways out of it. */
#include <string.h>

#include "mark.h"

int main(void)
{
	static const size_t sizes[] = { 1, 7, 40, 300, 4000 };
	static char source[4096];

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		memcpy(fresh_page('b'), source, sizes[i]);
		mark('a');
	}
	return 0;
}
