/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking the installed perf about itself. Functions that fail have told the user why. */
#ifndef PERFGATE_PERF_QUERY_H
#define PERFGATE_PERF_QUERY_H

#include "util/child_wait.h"

/* What 'perf record -h' prints, to be freed; or NULL. */
char *perf_query_help(char *perf, struct wait_rules *rules);
/* Is it @version, such as "6.8", or later? */
bool perf_query_is_from(char *perf, const char *version);
/* *@value, to be freed, is what perf's configuration gives @key, or NULL. Returns 0 or -1. */
int perf_query_config(char *perf, char *key, char **value);

#endif
