/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a function's calls return to. */
#ifndef PERFGATE_SYMBOLS_CALLERS_H
#define PERFGATE_SYMBOLS_CALLERS_H

#include "elf/site.h"

/*
 * Add the instruction after each call in @scope that can lead to one of
 * @entries. Returns NULL, or why there may be others, as in "it REASON".
 */
const char *callers_find(const struct images *scope, const struct sites *entries,
			 struct sites *sites);

#endif
