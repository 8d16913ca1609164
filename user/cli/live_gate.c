// SPDX-License-Identifier: GPL-2.0-only
#include "cli/live_gate.h"
#include "gating/name.h"
#include "util/diag.h"

int live_gate_take_name(const struct parser *parser, const char *word)
{
	const char **name = parser->context;

	if (*name)
		return parser_refuse_operand(parser, word);
	*name = word;
	return 0;
}

/* The name of the one live gate, to be freed; or NULL. */
static char *only_gate(const char *subcommand)
{
	struct strings names __cleanup(strings_free) = {};

	gate_name_list(&names);
	if (names.count == 1)
		return xstrdup(names.items[0]);
	if (names.count)
		diag_note(
			"%zu gates are live\n  name one, as in 'perfgate %s %s'; 'perfgate list' shows them",
			names.count, subcommand, names.items[0]);
	else
		diag_note(
			"no gate of yours is live\n  start one with 'perfgate record', or use sudo to reach root's");
	return NULL;
}

json_t *live_gate_request(const char *name, const char *request)
{
	char *chosen __free = name ? xstrdup(name) : only_gate(request);

	if (!chosen || gate_name_check(chosen))
		return NULL;
	return gate_name_request(chosen, request);
}
