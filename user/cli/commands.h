/* SPDX-License-Identifier: GPL-2.0-only */
/* The subcommands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef PERFGATE_CLI_COMMANDS_H
#define PERFGATE_CLI_COMMANDS_H

#include <stdbool.h>
#include <string.h>

int record_main(char *const *argv);
int attach_main(char *const *argv);
/* on, off, status and reset */
int request_main(char *const *argv);
int list_main(char *const *argv);
int doctor_main(char *const *argv);
/* windows, fold and report */
int viewer_main(char *const *argv);

static inline bool asks_for_help(const char *word)
{
	return word && (!strcmp(word, "--help") || !strcmp(word, "-h"));
}

#endif
