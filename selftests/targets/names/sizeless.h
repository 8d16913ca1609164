/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef NAMES_SIZELESS_H
#define NAMES_SIZELESS_H

/* Each writes to @page. */
void untyped(char *page);
void sizeless(char *page);
/* Is the table among the code as it was assembled? */
int is_intact(void);

#endif
