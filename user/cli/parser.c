// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "cli/parser.h"
#include "util/diag.h"

void parser_add(struct parser *parser, const struct cli_option *table, size_t count, void *target)
{
	for (size_t i = 0; i < count; i++) {
		struct cli_option option = table[i];
		char *help = xstrdup(option.help);

		strings_take(&parser->help_texts, help);
		option.help = help;
		option.target = target;
		list_add(&parser->options, option);
	}
}

void parser_free(struct parser *parser)
{
	free(parser->options.items);
	strings_free(&parser->help_texts);
}

/* "--in SPAN", "--app[=FILE]" or "--off", to be freed. */
static char *long_form(const struct cli_option *option)
{
	if (!option->value)
		return xformat("--%s", option->name);
	if (option->value_optional)
		return xformat("--%s[=%s]", option->name, option->value);
	return xformat("--%s %s", option->name, option->value);
}

/* The shell completion reads these lines. */
static void print_options(const struct parser *parser)
{
	bool has_letters = false;
	int width = 0;

	for (size_t i = 0; i < parser->options.count; i++) {
		char *form __free = long_form(&parser->options.items[i]);

		width = MAX(width, (int)strlen(form));
		has_letters |= parser->options.items[i].letter != 0;
	}
	for (size_t i = 0; i < parser->options.count; i++) {
		const struct cli_option *option = &parser->options.items[i];
		char *form __free = long_form(option);

		if (option->hidden)
			continue;
		if (option->letter)
			printf("  -%c ", option->letter);
		else
			fputs(has_letters ? "     " : "  ", stdout);
		printf("%-*s  %s\n", width, form, option->help);
	}
}

static const char *usage(const struct parser *parser)
{
	return parser->usage ?: parser->subcommand->arguments;
}

static void print_help(const struct parser *parser)
{
	printf("Usage: perfgate %s %s\n", parser->subcommand->name, usage(parser));
	if (!parser->notes)
		printf("  %s\n", parser->subcommand->purpose);
	if (parser->options.count)
		putchar('\n');
	print_options(parser);
	if (parser->notes)
		printf("\n%s\n", parser->notes);
}

bool asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

int option_set_flag(const struct cli_option *option, const char *value __maybe_unused)
{
	*(bool *)option->target = true;
	return 0;
}

int option_lacks_value(const struct cli_option *option)
{
	char *form __free = long_form(option);

	return fail("--%s needs a value\n  write %s", option->name, form);
}

int parser_refuse_operand(const struct parser *parser, const char *word)
{
	return fail("too many arguments, from '%s'\n  write 'perfgate %s %s'", word,
		    parser->subcommand->name, usage(parser));
}

/* Did the shell split a time such as "5 ms" into @words[0] and @words[1]? */
static bool is_split_time(const struct cli_option *option, char *const *words)
{
	uint64_t ns;

	return !strcmp(option->value, "TIME") && words[1] && text_is_unit(words[1]) &&
	       text_to_duration(words[0], &ns);
}

/*
 * @joined is the value in the option's own word, or NULL. This and the other
 * take functions return the number of words taken, or -1.
 */
static int take_value(const struct parser *parser, const struct cli_option *option,
		      const char *joined, char *const *argv)
{
	char *time __free = NULL;

	if (joined && !option->value)
		return fail("--%s takes no value\n  see 'perfgate %s --help'", option->name,
			    parser->subcommand->name);
	if (joined || !option->value || option->value_optional)
		return option->set(option, joined) ?: 1;
	if (!argv[1] || text_after(argv[1], "--"))
		return option_lacks_value(option);
	if (!is_split_time(option, argv + 1))
		return option->set(option, argv[1]) ?: 2;
	time = xformat("%s %s", argv[1], argv[2]);
	return option->set(option, time) ?: 3;
}

static int take_unknown(const struct parser *parser, char *const *argv, const char *name)
{
	char *see_help __free = xformat("see 'perfgate %s --help'", parser->subcommand->name);
	struct suggestion suggestion = { .typed = name };
	char *hint __free = NULL;

	for (size_t i = 0; i < parser->options.count; i++)
		if (!parser->options.items[i].hidden)
			suggestion_offer(&suggestion, parser->options.items[i].name);
	if (parser->take_unknown)
		return parser->take_unknown(parser, argv, &suggestion);
	/* A subcommand with no usage of its own is short enough to show whole. */
	if (!parser->usage)
		return fail("unknown option '%s'\n  write 'perfgate %s %s'", argv[0],
			    parser->subcommand->name, usage(parser));
	hint = suggestion_hint(&suggestion, "--", parser->unknown_hint ?: see_help);
	return fail("unknown option '%s'\n  %s", argv[0], hint);
}

static int take_option(const struct parser *parser, char *const *argv)
{
	const char *word = argv[0], *equals = strchr(word, '=');
	size_t dashes = strspn(word, "-");
	char *name __free = xstrndup(word + dashes, strcspn(word + dashes, "="));

	for (size_t i = 0; i < parser->options.count; i++) {
		const struct cli_option *option = &parser->options.items[i];

		if (strcmp(name, option->name) != 0)
			continue;
		/* Read as short options, -input would be -i nput, and -off perf's -o ff. */
		if (dashes == 1)
			return fail("unknown option '%s'\n  did you mean --%s?", word, name);
		return take_value(parser, option, equals ? equals + 1 : NULL, argv);
	}
	for (size_t i = 0; i < parser->options.count; i++) {
		const struct cli_option *option = &parser->options.items[i];

		if (option->letter && option->letter == word[1])
			return take_value(parser, option, word[2] ? word + 2 : NULL, argv);
	}
	return take_unknown(parser, argv, name);
}

static int take_word(const struct parser *parser, char *const *argv)
{
	if (parser->double_dash == DOUBLE_DASH_IGNORED && !strcmp(*argv, "--"))
		return 1;
	if (**argv == '-')
		return take_option(parser, argv);
	return (parser->take_operand ?: parser_refuse_operand)(parser, *argv) ?: 1;
}

int parser_run(struct parser *parser, char *const *argv)
{
	for (int taken; *argv; argv += taken) {
		if (parser->operand_ends_options && (**argv != '-' || !strcmp(*argv, "-")))
			break;
		if (parser->double_dash == DOUBLE_DASH_ENDS_OPTIONS && !strcmp(*argv, "--")) {
			argv++;
			break;
		}
		if (asks_for_help(*argv)) {
			print_help(parser);
			return 1;
		}
		taken = take_word(parser, argv);
		if (taken < 0)
			return -1;
	}
	parser->rest = argv;
	return 0;
}

int parser_exit_status(int result)
{
	return result < 0 ? EXIT_FAILED : 0;
}
