/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_MODULE_ARCH_H
#define PERFGATE_MODULE_ARCH_H

/* Intel's PEBS and BTS fill a buffer, and their driver writes the samples later. */
#define SOME_PMUS_BATCH true

#endif
