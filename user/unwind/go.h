/* SPDX-License-Identifier: GPL-2.0-only */
/* Unwind rules for Go code, which has no .eh_frame. */
#ifndef PERFGATE_UNWIND_GO_H
#define PERFGATE_UNWIND_GO_H

#include "elf/image.h"
#include "unwind/rules.h"

/* Adds nothing for a file that is not Go. Negative after a message, if its tables are unreadable. */
int go_add_rules(const struct image *image, struct rule_ranges *ranges);

#endif
