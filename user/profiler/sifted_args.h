/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's options when it writes to the sieve. */
#ifndef PERFGATE_PROFILER_SIFTED_ARGS_H
#define PERFGATE_PROFILER_SIFTED_ARGS_H

#include "profiler/perf_args.h"

/* Fail, telling the user why, if one cannot work. @cause is the option that asks for the sieve. */
int sifted_args_check(const struct perf_args *args, const char *cause);
/* Add the options that perf gets as they were given, with what the sieve needs among them. */
void sifted_args_add(const struct perf_args *args, struct strings *argv);

#endif
