/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_PERF_PACKAGE_H
#define PERFGATE_PERF_PACKAGE_H

/* How to install perf on this distribution, as an error's way out. It leaves errno alone. */
const char *perf_install_hint(void);

#endif
