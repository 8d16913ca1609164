/* SPDX-License-Identifier: GPL-2.0-only */
/* Reaching the very file that a process has mapped, whatever its name leads to by now. */
#ifndef PERFGATE_SYMBOLS_MAPPED_PATH_H
#define PERFGATE_SYMBOLS_MAPPED_PATH_H

#include <sys/types.h>

#include "elf/extents.h"

/* A path to the file that @tid has mapped at @place, and calls @name. To be freed. */
char *mapped_path(pid_t tid, struct extent place, const char *name);

#endif
