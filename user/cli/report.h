/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subcommands that take at most a NAME and --json have in common. */
#ifndef PERFGATE_CLI_REPORT_H
#define PERFGATE_CLI_REPORT_H

#include <jansson.h>
#include <stdbool.h>

/* @json or @name is NULL if the subcommand takes none. On failure the user has been told why. */
int report_parse(char *const *argv, bool *json, const char **name);

/* Print an object with the version and then @members. */
void report_print_json(json_t *members);

#endif
