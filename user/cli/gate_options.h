/* SPDX-License-Identifier: GPL-2.0-only */
/* The gate options, which record and attach share. */
#ifndef PERFGATE_CLI_GATE_OPTIONS_H
#define PERFGATE_CLI_GATE_OPTIONS_H

#include "cli/parser.h"
#include "gating/options.h"

/* Without @keeps_windows, --slower-than and --windows are hidden, for the caller to refuse. */
void gate_options_add(struct parser *parser, struct gating_options *options, bool keeps_windows);
/* Call after parsing. Returns 0, or -1 after telling the user why. */
int gate_options_check(const struct gating_options *options);
void gate_options_free(struct gating_options *options);

#endif
