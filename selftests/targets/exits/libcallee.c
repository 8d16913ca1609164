// SPDX-License-Identifier: GPL-2.0-only
#include "ways.h"

void library_callee(void (*marker)(char label))
{
	marker('b');
	NO_TAIL_CALL();
}
