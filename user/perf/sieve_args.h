/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's options when it writes to the sieve. */
#ifndef PERFGATE_PERF_SIEVE_ARGS_H
#define PERFGATE_PERF_SIEVE_ARGS_H

#include "perf/perf_args.h"

/* Fail, telling the user why, if one cannot work. @cause is the option that asks for the sieve. */
int sieve_args_check(const struct perf_args *args, const char *cause);
/* Add the options that the sieve needs: times, context switches and blocked stacks. */
void sieve_args_add(struct perf_args *args);

#endif
