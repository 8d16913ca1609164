/* SPDX-License-Identifier: GPL-2.0-only */
/* The subcommands. main.c lists them. */
#ifndef PERFGATE_CLI_COMMANDS_H
#define PERFGATE_CLI_COMMANDS_H

struct subcommand {
	const char *name;
	/* These two are its line in 'perfgate --help'. */
	const char *arguments;
	const char *purpose;
	/* @argv follows the name. Returns the exit status. */
	int (*main)(const struct subcommand *subcommand, char *const *argv);
};

int record_main(const struct subcommand *subcommand, char *const *argv);
int attach_main(const struct subcommand *subcommand, char *const *argv);
int on_off_reset_main(const struct subcommand *subcommand, char *const *argv);
int status_main(const struct subcommand *subcommand, char *const *argv);
int list_main(const struct subcommand *subcommand, char *const *argv);
int doctor_main(const struct subcommand *subcommand, char *const *argv);
int windows_main(const struct subcommand *subcommand, char *const *argv);
int fold_main(const struct subcommand *subcommand, char *const *argv);
int diff_main(const struct subcommand *subcommand, char *const *argv);
int report_main(const struct subcommand *subcommand, char *const *argv);

#endif
