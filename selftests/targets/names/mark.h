/* SPDX-License-Identifier: GPL-2.0-only */
/* Marks like the actor's: one page fault at an address that shows a label from 'a' to 'f'. */
#ifndef NAMES_MARK_H
#define NAMES_MARK_H

/* The first write to it makes a mark. */
char *fresh_page(int label);
void mark(int label);

#endif
