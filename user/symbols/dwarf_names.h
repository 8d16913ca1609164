/* SPDX-License-Identifier: GPL-2.0-only */
/* What DWARF calls a function. */
#ifndef PERFGATE_SYMBOLS_DWARF_NAMES_H
#define PERFGATE_SYMBOLS_DWARF_NAMES_H

#include <elfutils/libdw.h>

#include "symbols/spelling.h"

/* False only if no function in @elf's DWARF can match. Far cheaper than reading it. */
bool dwarf_names_may_match(Elf *elf, const struct spelling *spelling);
/* @language is the DW_LANG_* of the unit that refers to @function. */
bool dwarf_names_match(Dwarf_Die *function, int language, const struct spelling *spelling);

/* Its name without any namespace, or NULL. */
const char *dwarf_names_plain(Dwarf_Die *function);
/* The entry that all copies and clones of @function refer to. */
Dwarf_Die dwarf_names_origin(Dwarf_Die *function);

#endif
