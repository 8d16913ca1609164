// SPDX-License-Identifier: GPL-2.0-only
/* Calls sizeless.S, and fails if its table has changed. */
#include "mark.h"
#include "sizeless.h"

int main(void)
{
	untyped(fresh_page('b'));
	mark('a');
	sizeless(fresh_page('c'));
	mark('a');
	return !is_intact();
}
