/* SPDX-License-Identifier: GPL-2.0-only */
/* What the writer and the reader of OUTPUT.windows agree on. docs/windows-file.md has the rest. */
#ifndef PERFGATE_PERFDATA_WINDOWS_FORMAT_H
#define PERFGATE_PERFDATA_WINDOWS_FORMAT_H

#define WINDOWS_SUFFIX ".windows"
#define WINDOWS_FORMAT "perfgate-windows"
/* The latest. A file that needs nothing of it is written as version 1. */
#define WINDOWS_VERSION 2
/* In the recording, after its header and before the id. */
#define WINDOWS_MARK "PERFGATE"

#endif
