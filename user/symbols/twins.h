/* SPDX-License-Identifier: GPL-2.0-only */
/* Different functions that the compiler or the linker has folded into one. */
#ifndef PERFGATE_SYMBOLS_TWINS_H
#define PERFGATE_SYMBOLS_TWINS_H

#include "symbols/lookup.h"

/* Warn if any of @matches is also a function that @lookup does not mean. */
void twins_warn(const struct lookup *lookup, const struct matches *matches, const char *option);

#endif
