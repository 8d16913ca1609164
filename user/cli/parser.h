/* SPDX-License-Identifier: GPL-2.0-only */
/* The option parser of every subcommand. The same tables give the parsing and the help. */
#ifndef PERFGATE_CLI_PARSER_H
#define PERFGATE_CLI_PARSER_H

#include "cli/commands.h"
#include "util/list.h"
#include "util/text.h"

struct cli_option {
	/* Without the dashes. */
	const char *name;
	/* What the help calls its value, or NULL if it takes none. A "TIME" may be two words: 5 ms. */
	const char *value;
	const char *help;
	/* @value is NULL if none was given. Returns 0, or -1 after telling the user why. */
	int (*set)(const struct cli_option *option, const char *value);
	/* For set(), where one function serves several options. */
	const void *data;
	/* Its short form, or 0. */
	char letter;
	/* The value may be left out, so it counts only when joined: --app=FILE. */
	bool value_optional;
	/* Left out of the help and of suggestions: it is parsed only to be refused with a reason. */
	bool hidden;
	/* Where set() stores the value. parser_add() fills this in. */
	void *target;
};

/* What a bare "--" means. */
enum double_dash {
	DOUBLE_DASH_REFUSED,
	DOUBLE_DASH_IGNORED,
	DOUBLE_DASH_ENDS_OPTIONS,
};

/* Only @subcommand must be set. */
struct parser {
	const struct subcommand *subcommand;
	/* For the help, in place of the subcommand's arguments and purpose. */
	const char *usage, *notes;
	/* What to say of an unknown option that resembles no known one. */
	const char *unknown_hint;
	enum double_dash double_dash;
	/* The first operand starts a command, whose options are not ours. */
	bool operand_ends_options;
	/* Takes a word that is no option. Returns 0 or -1. */
	int (*take_operand)(const struct parser *parser, const char *word);
	/* Takes an option that is in no table. Returns the number of words taken, or -1. */
	int (*take_unknown)(const struct parser *parser, char *const *argv,
			    struct suggestion *suggestion);
	/* For those two. */
	void *context;

	struct {
		struct cli_option *items;
		size_t count;
	} options;
	struct strings help_texts;
	/* After parser_run(), the words that follow the options. Ends with NULL. */
	char *const *rest;
};

/* Append @count options. The entries and their help are copied, so they may be built at run time. */
void parser_add(struct parser *parser, const struct cli_option *table, size_t count, void *target);
void parser_free(struct parser *parser);

/* @argv follows the subcommand's name. Returns 0, 1 if it has printed the help, or -1. */
int parser_run(struct parser *parser, char *const *argv);

/* The exit status for a result like parser_run()'s. */
int parser_exit_status(int result);

bool asks_for_help(const char *word);

/* A set() for an option with no value, whose target is a bool. */
int option_set_flag(const struct cli_option *option, const char *value);

/* These tell the user, and return -1. */
int option_lacks_value(const struct cli_option *option);
int parser_refuse_operand(const struct parser *parser, const char *word);

#endif
