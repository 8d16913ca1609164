/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A gate's name, and the requests that reach it by that name. The name is an
 * abstract socket, so it goes with its owner however that ends. Functions that
 * fail have told the user why.
 */
#ifndef PERFGATE_GATE_CONTROL_H
#define PERFGATE_GATE_CONTROL_H

#include <jansson.h>

#include "util/list.h"

int control_check_name(const char *name);

/* Claim *@name, or make one up if it is NULL. Returns the socket to poll. */
int control_listen(char **name);

/* Returns a new reference to the answer, or NULL if the request failed. */
typedef json_t *(*control_handler)(const char *request, void *context);
/* Answer one caller, if it is root or the gate's owner. */
void control_serve(int listener, control_handler handler, void *context);

/* Add the names of the live gates that the caller may use. */
void control_list(struct strings *names);
/* Returns a new reference to the gate's answer, or NULL. */
json_t *control_request(const char *name, const char *request);

#endif
