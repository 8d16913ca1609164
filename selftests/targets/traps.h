/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of traps.S. */
#ifndef TRAPS_H
#define TRAPS_H

void first(void);
void second(void);
void touch_at_once(char *page);
void touch_after_step(char *page);
void touch_after_emulation(char *page);

#endif
