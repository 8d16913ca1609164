// SPDX-License-Identifier: GPL-2.0-only
/* --app[=FILE]: the application's calls of perfgate.h, each of which is a USDT probe. */
#include "trigger/trial.h"
#include "trigger/usdt.h"
#include "util/diag.h"

struct app {
	/* The application maps the gate's word and changes it, with no probe. */
	bool direct;
	bool labelled;
};

/* Only a command can inherit the word. Its count there cannot be timed, or shared with others. */
static bool can_map_word(const struct trigger_context *context)
{
	return context->target->program && context->config->scope_all && !context->config->timed &&
	       !context->config->selects_tasks && context->spans->count == 1;
}

/* A begin with a label has a second probe at the same place. */
static int add_label_probes(struct app *app, const struct span *span,
			    const struct trigger_context *context)
{
	struct usdt_search number = { .file = span->name,
				      .pattern = "perfgate:number",
				      .actions = PROBE_APP_NUMBER };
	struct usdt_search text = { .file = span->name,
				    .pattern = "perfgate:text",
				    .actions = PROBE_APP_TEXT };

	if (usdt_add_probes(&number, span, context) || usdt_add_probes(&text, span, context))
		return -1;
	app->labelled |= number.found || text.found;
	return 0;
}

static int app_resolve(void *state, const struct span *span, const struct trigger_context *context)
{
	struct usdt_search begin = { .file = span->name,
				     .pattern = "perfgate:begin",
				     .actions = PROBE_APP_BEGIN };
	struct usdt_search end = { .file = span->name,
				   .pattern = "perfgate:end",
				   .actions = PROBE_APP_END };
	struct app *app = state;

	app->direct = can_map_word(context);
	if (usdt_add_probes(&begin, span, context) || usdt_add_probes(&end, span, context))
		return -1;
	if (context->config->timed && add_label_probes(app, span, context))
		return -1;
	/* Whatever the command starts will find the word, with no help from a probe. */
	if ((begin.found && end.found) || (app->direct && !*span->name))
		return 0;
	return fail(
		"no call of perfgate_%s() is in %s\n"
		"  build it with perfgate.h; if the calls are in a file that is loaded or run later, write --app=FILE",
		begin.found ? "end" : "begin", usdt_search_place(&begin));
}

static void app_describe(const void *state, FILE *out)
{
	const struct app *app = state;

	if (app->direct)
		fputs("app maps the word\n", out);
}

static void app_configure(void *state, struct gate *gate)
{
	const struct app *app = state;

	gate_settings(gate)->app = true;
	gate_settings(gate)->app_direct = app->direct;
	gate_settings(gate)->labelled |= app->labelled;
}

static int add_trial(struct spans *spans)
{
	return spans_add_option(spans, &app_trigger, TRIAL_FILE);
}

const struct trigger_kind app_trigger = {
	.syntax = { .naming = NAMED_BY_OPTION, .word = "app", .form = "FILE", .value_optional = true,
		    .purpose = "the application opens windows itself, through perfgate.h", },
	.why_unopened =
		"no recorded thread called perfgate_begin()\n"
		"  if the calls are in a file that is loaded or run later, write --app=FILE; a process\n"
		"  that an earlier --app --scope all started still uses that gate",
	.trials = { { "app", "--app", NEEDS_UPROBES, add_trial } },
	.nr_trials = 1,
	.state_size = sizeof(struct app),
	.resolve = app_resolve,
	.describe = app_describe,
	.configure = app_configure,
};
