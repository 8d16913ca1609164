// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "util/diag.h"
#include "util/progress.h"
#include "util/text.h"

static struct strings warnings, *diverted;

void diag_divert(struct strings *list)
{
	diverted = list;
}

static void print(const char *prefix, const char *message)
{
	char *shown __free = xstrdup(message);

	text_mask_controls(shown, "\n");
	progress_end();
	if (diverted)
		strings_add(diverted, shown);
	else
		fprintf(stderr, "perfgate: %s%s\n", prefix, shown);
}

void diag_note(const char *format, ...)
{
	char *message __free = NULL;
	va_list args;

	va_start(args, format);
	message = xvformat(format, args);
	va_end(args);
	print("", message);
}

void diag_warn(const char *format, ...)
{
	char *message __free = NULL;
	va_list args;

	va_start(args, format);
	message = xvformat(format, args);
	va_end(args);
	print("warning: ", message);
	strings_add(&warnings, message);
}

const struct strings *diag_warnings(void)
{
	return &warnings;
}
