/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that the readers share: which recording, and which of its windows. */
#ifndef PERFGATE_CLI_VIEW_OPTIONS_H
#define PERFGATE_CLI_VIEW_OPTIONS_H

#include "cli/parser.h"
#include "viewer/view.h"

struct view_options {
	/* How many windows to show without --top; LONG_MAX for all. */
	long default_top;
	/* Can this viewer show a recording that has no windows? */
	bool takes_plain;
	/* Show the typical windows after the slow ones, if there is one recording. */
	bool with_typical;
	/* --top counts rows, and with no threshold the windows left over stand in for typical ones. */
	bool for_diff;
	/* As typed, or NULL. */
	const char *before, *input, *operand, *window, *top, *label;
	/* 0 if not given. */
	uint64_t slower_than_ns, faster_than_ns;
	bool typical;
};

/* Start @parser for a viewer, with --input. */
void view_options_begin(struct parser *parser, struct view_options *options);
void view_options_add_window(struct parser *parser, struct view_options *options);
/* Take FILE in place of -i FILE, or BEFORE AFTER. */
void view_options_add_operands(struct parser *parser, struct view_options *options);
void view_options_add_event(struct parser *parser, struct view *view);
/* --top, --label, --slower-than, --faster-than and --typical. */
void view_options_add_choices(struct parser *parser, struct view_options *options);

/* A set() whose target is a const char *. It refuses an empty value, and a second one. */
int view_option_set(const struct cli_option *option, const char *value);

/*
 * Load the windows that @options choose, if any, from each recording. Set @view's own options
 * first. Returns 0, or -1 after telling the user why.
 */
int view_open(struct view *view, const struct view_options *options);
void view_free(struct view *view);

/* The usage of the viewers that run perf script. */
#define VIEW_SCRIPT_USAGE "[OPTIONS] [-- PERF SCRIPT OPTIONS]"

#endif
