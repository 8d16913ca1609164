/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the gate options, which record and attach share. */
#ifndef PERFGATE_CLI_OPTIONS_H
#define PERFGATE_CLI_OPTIONS_H

#include "gating/options.h"

/*
 * Take the option at @argv[0] with its value. Returns the number of words taken, 0 if
 * it is no gate option, or -1. @suggestion is offered the gate options' names.
 */
int options_take(struct gate_options *options, char *const *argv, struct suggestion *suggestion);
/* Once all have been taken. */
int options_check(const struct gate_options *options);
void options_print_help(void);
void options_free(struct gate_options *options);

/* "in" for "--in=f", to be freed. */
char *options_name(const char *word);

#endif
