/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subcommands that print text or, with --json, JSON have in common. */
#ifndef PERFGATE_CLI_PRINT_H
#define PERFGATE_CLI_PRINT_H

#include "cli/parser.h"

void json_option_add(struct parser *parser, bool *json);

/* Print an object with the format's version and then @members. */
void print_versioned_json(json_t *members);

/* A JSON integer or string as text that is safe on a terminal, to be freed. */
char *printable_value(const json_t *value);

#endif
