/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding system calls by name. */
#ifndef PERFGATE_SYMBOLS_SYSCALLS_H
#define PERFGATE_SYMBOLS_SYSCALLS_H

#include "util/list.h"

/* Add the numbers that @pattern, a glob or a number, means. If none, tell the user and return -1. */
int syscalls_find(const char *pattern, struct ints *numbers);

#endif
