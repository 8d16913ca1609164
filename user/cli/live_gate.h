/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing a live gate and sending it a request, for on, off, status and reset. */
#ifndef PERFGATE_CLI_LIVE_GATE_H
#define PERFGATE_CLI_LIVE_GATE_H

#include "cli/parser.h"

/* A take_operand() for NAME. The parser's context is the const char * to set. */
int live_gate_take_name(const struct parser *parser, const char *word);

/*
 * Send @request to the gate @name, or to the only live gate if that is NULL.
 * Returns the gate's status, or NULL after telling the user why.
 */
json_t *live_gate_request(const char *name, const char *request);

#endif
