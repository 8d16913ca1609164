/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A signal does not say whether it was sent to one process or to its whole group. So a witness
 * waits in our group: nobody addresses it, and whatever reaches it was sent to all.
 */
#ifndef PERFGATE_RECORD_WITNESS_H
#define PERFGATE_RECORD_WITNESS_H

#include "util/helper.h"

/* Returns -1 with errno set on failure. */
int witness_start(struct helper *witness);
/* Ask once for each @signal that perfgate takes. */
bool witness_got(const struct helper *witness, int signal);

#endif
