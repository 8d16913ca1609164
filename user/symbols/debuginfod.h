/* SPDX-License-Identifier: GPL-2.0-only */
/* Downloads from the servers in DEBUGINFOD_URLS, through elfutils' client and its cache. */
#ifndef PERFGATE_SYMBOLS_DEBUGINFOD_H
#define PERFGATE_SYMBOLS_DEBUGINFOD_H

#include <stdbool.h>

bool debuginfod_is_wanted(void);

/* The cached debug file's path, to be freed; or NULL. Messages call its owner @name. */
char *debuginfod_fetch(const char *build_id, const char *name);

#endif
