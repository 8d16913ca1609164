// SPDX-License-Identifier: GPL-2.0-only
/* perfgate on, off and reset, which differ only in the request that they send. */
#include "cli/live_gate.h"
#include "util/diag.h"

int on_off_reset_main(const struct subcommand *subcommand, char *const *argv)
{
	const char *name = NULL;
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.take_operand = live_gate_take_name,
		.context = (void *)&name,
	};
	json_auto_t *status = NULL;
	int parsed = parser_run(&parser, argv);

	if (parsed)
		return parser_exit_status(parsed);
	status = live_gate_request(name, subcommand->name);
	return status ? 0 : EXIT_FAILED;
}
