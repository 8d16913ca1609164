/* SPDX-License-Identifier: GPL-2.0-only */
/* Rules for the code that has no unwind data: start-up files, some PLTs, and hand-written assembly. */
#ifndef PERFGATE_UNWIND_GAPS_H
#define PERFGATE_UNWIND_GAPS_H

#include "elf/image.h"
#include "unwind/rules.h"

/* What compilers pad functions to. */
#define FUNCTION_ALIGNMENT 16

/* Follow that code's instructions from where its frame is known. @ranges is sorted, and stays so. */
void gaps_add_rules(const struct image *image, struct rule_ranges *ranges);

#endif
