// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <string.h>

#include "figure.h"

void figure_add(struct figure *figure, double value)
{
	size_t at = figure->count++;

	if (at == MAX_VALUES)
		errx(1, "a figure has more than %d values", MAX_VALUES);
	for (; at && figure->values[at - 1] > value; at--)
		figure->values[at] = figure->values[at - 1];
	figure->values[at] = value;
}

void figure_read(struct figure *figure, const char *text)
{
	do {
		char *end;

		figure_add(figure, strtod(text, &end));
		if (end == text)
			errx(1, "expected a number, not '%s'", text);
		text = end;
	} while (*text);
}

double median(const struct figure *figure)
{
	return (figure->values[(figure->count - 1) / 2] + figure->values[figure->count / 2]) / 2;
}

void table(const char *title, const char *columns)
{
	printf("\n%s\n\n| %s | Goal | Met |\n|---|", title, columns);
	for (const char *bar = strchr(columns, '|'); bar; bar = strchr(bar + 1, '|'))
		printf("---:|");
	puts("---|---|");
}

void cell(const char *format, ...)
{
	char *text __free = NULL;
	va_list args;

	va_start(args, format);
	text = xvformat(format, args);
	va_end(args);
	printf("| %s ", text);
}

void cell_figure(const struct figure *figure)
{
	double middle = median(figure);
	int digits = (middle < 100) + (middle < 10);

	cell("%.*f (%.*f to %.*f)", digits, middle, digits, figure->values[0], digits,
	     figure->values[figure->count - 1]);
}

double cell_ratio(const struct figure *figure, const struct figure *peer)
{
	double ratio = median(figure) / median(peer);

	cell("%.*f", 2 * (ratio < 100), ratio);
	return ratio;
}

void goal(bool met, const char *format, ...)
{
	char *text __free = NULL;
	va_list args;

	va_start(args, format);
	text = xvformat(format, args);
	va_end(args);
	printf("| %s | %s |\n", text, met ? "yes" : "**no**");
}

void no_goal(void)
{
	puts("| | |");
}
