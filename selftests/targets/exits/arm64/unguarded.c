// SPDX-License-Identifier: GPL-2.0-only
/* A program with no BTI, whose functions in callbacks.S are called from guarded code. */
#include <stdio.h>

#include "functions.h"

int main(void)
{
	static int (*const all[])(int) = { only_returns,       jumps_to_return,	 tests_first,
					   switches_to_return, switches_to_work, works_first };
	int sum = called_directly(0);

	for (size_t i = 0; i < sizeof(all) / sizeof(*all); i++)
		sum += call_back(all[i], 0);
	printf("%d\n", sum);
	return 0;
}
