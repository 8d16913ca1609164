// SPDX-License-Identifier: GPL-2.0-only
/* A library whose pages are guarded by BTI. */
#include "functions.h"

int call_back(callback *function, int which)
{
	return function(which) + 1;
}
