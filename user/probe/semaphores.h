/* SPDX-License-Identifier: GPL-2.0-only */
/* Raising, in the command, the USDT semaphores of which the kernel raises the wrong copy. */
#ifndef PERFGATE_PROBE_SEMAPHORES_H
#define PERFGATE_PROBE_SEMAPHORES_H

#include "util/helper.h"
#include "util/target.h"

struct uprobes;

/* Call it while the command waits before its exec. @loader is started only if there is work. */
void semaphores_raise(struct helper *loader, const struct uprobes *uprobes,
		      const struct target *target);

#endif
