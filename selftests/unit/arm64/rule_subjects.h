/* SPDX-License-Identifier: GPL-2.0-only */
/* For unwind_rules_test.c: where the libraries are, and further files. */
#define LIBRARIES "/usr/lib/aarch64-linux-gnu/"
#define MORE_SUBJECTS LIBRARIES "ld-linux-aarch64.so.1"
