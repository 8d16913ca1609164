/* SPDX-License-Identifier: GPL-2.0-only */
/* For unwind_rules_test.c: where the libraries are, and further files. clang is not built by gcc. */
#define LIBRARIES "/usr/lib/x86_64-linux-gnu/"
#define MORE_SUBJECTS LIBRARIES "ld-linux-x86-64.so.2", "/usr/bin/clang"
