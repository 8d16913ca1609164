/* SPDX-License-Identifier: GPL-2.0-only */
/* What tails.c, its library and its plugin offer each other. */
#ifndef RANGES_TAILS_H
#define RANGES_TAILS_H

#include "mark.h"

void exported(void);
void exported_callee(int label);
void library_jumper(void);
void library_callee(int label);

#endif
