// SPDX-License-Identifier: GPL-2.0-only
/* One name in two versions, and one in a single version. */
#include "mark.h"

__attribute__((symver("versioned@PLUGIN_1"))) void old_body(void)
{
	mark('b');
}

__attribute__((symver("versioned@@PLUGIN_2"))) void new_body(void)
{
	mark('c');
}

void plugged(void)
{
	mark('d');
}
