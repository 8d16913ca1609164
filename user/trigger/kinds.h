/* SPDX-License-Identifier: GPL-2.0-only */
/* Every kind of trigger, in the order that the help and doctor list them. Included repeatedly. */
TRIGGER_KIND(function)
TRIGGER_KIND(usdt)
TRIGGER_KIND(syscall)
TRIGGER_KIND(kernel)
TRIGGER_KIND(tracepoint)
TRIGGER_KIND(app)
TRIGGER_KIND(program)
