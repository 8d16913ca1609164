// SPDX-License-Identifier: GPL-2.0-only
/* Prints its VERSION. Where the first has an instruction, the second has the middle of one. */
#include <stdio.h>

long work(void);

int main(void)
{
	printf("%ld\n", work());
	return 0;
}
