/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf cannot unwind a copy of a stack past a return address that the processor has signed. So
 * these clear the signature's @bits in such a copy, and in the registers that come with it.
 */
#ifndef PERFGATE_PERFDATA_SIGNATURES_H
#define PERFGATE_PERFDATA_SIGNATURES_H

#include <stddef.h>

#include "perfdata/perf_format.h"

/* @sample is a whole record, of the event whose attributes are the @attr_size bytes at @attr. */
void signatures_clear_sample(char *sample, const void *attr, size_t attr_size, uint64_t bits);

/* In the finished file or directory at @path. Returns NULL, or why some are left. */
const char *signatures_clear(const char *path, uint64_t bits);

#endif
