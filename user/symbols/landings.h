/* SPDX-License-Identifier: GPL-2.0-only */
/* Landings: where longjmp() and the like take a thread out of its calls with no return. */
#ifndef PERFGATE_SYMBOLS_LANDINGS_H
#define PERFGATE_SYMBOLS_LANDINGS_H

#include "elf/site.h"

/* Add the start and the last instruction of each longjmp and unwinder, and each switch of fibers. */
void landings_find(const struct image *image, struct sites *sites);
/* Add libc's _Exit(), the last place where a process's stack can be checked for a call that was left. */
void landings_find_exit(const struct image *image, struct sites *sites);
/*
 * Is @address in one of V8's builtins? Their landings unwind JavaScript's frames and never those of
 * C or C++, so they matter to no function but another builtin.
 */
bool landings_in_v8_builtin(const struct image *image, uint64_t address);

#endif
