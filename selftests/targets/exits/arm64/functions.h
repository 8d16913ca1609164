/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EXITS_ARM64_FUNCTIONS_H
#define EXITS_ARM64_FUNCTIONS_H

/* In shapes.S. */
void gated_branches(int which, void (*next)(void));
void marks_once(void);
void counts_exclusively(int *counter);

/* In callbacks.S. */
typedef int callback(int which);
callback only_returns, jumps_to_return, tests_first, switches_to_return;
callback switches_to_work, works_first, called_directly;

/* In guarded.c. */
int call_back(callback *function, int which);

#endif
