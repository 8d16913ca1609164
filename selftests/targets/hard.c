// SPDX-License-Identifier: GPL-2.0-only
/*
 * hard.S has functions that are hard or impossible to gate, in assembly so that no compiler can
 * change their shape. Running the program leaves a file, by which a test sees that it started.
 */
#include <stdio.h>

int main(void)
{
	FILE *file = fopen("started", "w");

	return !file || fclose(file);
}
