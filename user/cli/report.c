// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "cli/report.h"
#include "util/diag.h"

#define REPORT_VERSION 1

int report_parse(char *const *argv, bool *json, const char **name)
{
	for (char *const *word = argv + 1; *word; word++) {
		if (json && !strcmp(*word, "--json"))
			*json = true;
		else if (name && !*name && **word != '-')
			*name = *word;
		else
			return fail("%s '%s'\n  write 'perfgate %s%s%s'",
				    **word == '-' ? "unknown option" : "too many arguments, from",
				    *word, argv[0], json ? " [--json]" : "", name ? " [NAME]" : "");
	}
	return 0;
}

void report_print_json(json_t *members)
{
	json_auto_t *report = json_pack("{s:i}", "version", REPORT_VERSION);

	json_object_update_missing(report, members);
	json_dumpf(report, stdout, JSON_INDENT(2));
	putchar('\n');
}
