/* SPDX-License-Identifier: GPL-2.0-only */
/* Work of the command or target that the recording did not see. */
#ifndef PERFGATE_RECORD_UNRECORDED_H
#define PERFGATE_RECORD_UNRECORDED_H

#include "record/session.h"

/* Warn of any, once perf has ended. */
void unrecorded_warn(const struct session *session);

#endif
