// SPDX-License-Identifier: GPL-2.0-only
/* The kinds that only arm64 has. Their functions are in shapes.S. */
#include <stdio.h>

#include "../ways.h"
#include "functions.h"

KIND(branches)
{
	for (int i = 0; i < 5; i++) {
		gated_branches(i, marks_once);
		mark('a');
	}
}

KIND(exclusive)
{
	int counter = 0;

	counts_exclusively(&counter);
	counts_exclusively(&counter);
	printf("%d\n", counter);
}
