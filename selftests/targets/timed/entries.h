/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ENTRIES_H
#define ENTRIES_H

void gated_late(char *page, void (*body)(void));
void gated_stepped(char *page, void (*body)(void));

#endif
