/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some programs move their code to anonymous memory, for huge pages. No probe fires there, and a
 * breakpoint that was copied with the code kills the program.
 */
#ifndef PERFGATE_SYMBOLS_MOVED_CODE_H
#define PERFGATE_SYMBOLS_MOVED_CODE_H

#include "elf/site.h"
#include "symbols/image_set.h"

/* Has a process of @target moved the code at @site, or do the files show that one will? */
bool moved_code_holds(struct image_set *set, const struct target *target, const struct site *site);
/* If so, tell the user that @name cannot be gated, and return -1. */
int moved_code_refuse(struct image_set *set, const struct target *target, const struct site *site,
		      const char *name);

#endif
