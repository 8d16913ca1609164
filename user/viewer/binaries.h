/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether perf could still find the binaries that a recording's stacks pass through. */
#ifndef PERFGATE_VIEWER_BINARIES_H
#define PERFGATE_VIEWER_BINARIES_H

#include "viewer/keys.h"

/*
 * Warn of those that are missing or have changed, and are not in perf's cache. @files is a
 * profile's, and @cache_directory is as for perf_cache_find().
 */
void binaries_warn(const char *recording, const struct keys *files, const char *cache_directory);

#endif
