// SPDX-License-Identifier: GPL-2.0-only
/* Leaves the file "started" if it is run at all: as a program, a loader or an audit library. */
#include <fcntl.h>

static __attribute__((constructor)) void tell(void)
{
	creat("started", 0600);
}

int main(void)
{
	return 0;
}
