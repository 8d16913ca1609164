// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "perf/perf_options.h"

/* "    -o, --output <file>   ...", "    -g      ..." or "        --aio[=<n>]   ...". */
static bool parse_line(const char *line, struct perf_option *option)
{
	const char *at = text_after(line, "    -"), *name = text_after(line, "        --");

	*option = (struct perf_option){};
	if (at && *at) {
		option->letter = *at++;
		name = text_after(at, ", --");
	} else if (!name) {
		return false;
	}
	if (name) {
		size_t length = strcspn(name, " [=");

		if (length >= sizeof(option->name))
			return false;
		memcpy(option->name, name, length);
		at = name + length;
	}
	if (*at == '[')
		option->value = VALUE_OPTIONAL;
	else if (text_after(at, " <") || text_after(at, " ..."))
		option->value = VALUE_REQUIRED;
	return true;
}

void perf_options_parse(struct perf_options *options, const char *help)
{
	char *copy __free = xstrdup(help);
	struct perf_option option;
	char *rest = copy, *line;

	while ((line = strsep(&rest, "\n")))
		if (parse_line(line, &option))
			list_add(options, option);
}

void perf_options_free(struct perf_options *options)
{
	free(options->items);
	*options = (struct perf_options){};
}

const struct perf_option *perf_option_by_letter(const struct perf_options *options, char letter)
{
	for (size_t i = 0; i < options->count; i++)
		if (options->items[i].letter == letter)
			return &options->items[i];
	return NULL;
}

const struct perf_option *perf_option_by_name(const struct perf_options *options, const char *name,
					      bool *negated)
{
	const struct perf_option *abbreviated = NULL;
	int candidates = 0;

	*negated = false;
	for (size_t i = 0; *name && i < options->count; i++) {
		const struct perf_option *option = &options->items[i];
		const char *positive = text_after(option->name, "no-");
		const char *typed_positive = text_after(name, "no-");

		if (!strcmp(option->name, name))
			return option;
		if ((positive && !strcmp(positive, name)) ||
		    (typed_positive && *typed_positive && !strcmp(option->name, typed_positive))) {
			*negated = true;
			return option;
		}
		if (text_after(option->name, name)) {
			abbreviated = option;
			candidates++;
		}
	}
	return candidates == 1 ? abbreviated : NULL;
}
