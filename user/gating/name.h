/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A gate's name, and the requests that reach it by that name. The name is an
 * abstract socket, so it goes with its owner however that ends. Functions that
 * fail have told the user why.
 */
#ifndef PERFGATE_GATING_NAME_H
#define PERFGATE_GATING_NAME_H

#include <jansson.h>

#include "util/list.h"

int gate_name_check(const char *name);

/* Claim *@name, or make one up if it is NULL. Returns the socket to poll. */
int gate_name_claim(char **name);

/* Returns a new reference to the answer, or NULL if the request failed. */
typedef json_t *(*request_handler)(const char *request, void *context);
/* Answer one caller, if it is root or the gate's owner. */
void gate_name_serve(int listener, request_handler handler, void *context);

/* Add the names of the live gates that the caller may use. */
void gate_name_list(struct strings *names);
/* Returns a new reference to the gate's answer, or NULL. */
json_t *gate_name_request(const char *name, const char *request);

#endif
