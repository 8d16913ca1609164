// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/go.h"

int go_add_rules(const struct image *image __maybe_unused,
		 struct rule_ranges *ranges __maybe_unused)
{
	return 0;
}
