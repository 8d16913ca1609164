/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_MODULE_ARCH_H
#define PERFGATE_MODULE_ARCH_H

/* The core PMU ignores precise_ip and interrupts for each sample. SPE writes to an AUX area. */
#define SOME_PMUS_BATCH false

#endif
