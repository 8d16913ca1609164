/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounds of the section "hot", which the linker defines. */
#ifndef PERFGATE_TARGETS_MOVER_H
#define PERFGATE_TARGETS_MOVER_H

extern char hot_start[] __asm__("__start_hot"), hot_end[] __asm__("__stop_hot");

#endif
