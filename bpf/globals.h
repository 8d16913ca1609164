/* SPDX-License-Identifier: GPL-2.0-only */
/* The definitions, for one file of each object. Their own sections let two objects share them. */
#ifndef PERFGATE_BPF_GLOBALS_H
#define PERFGATE_BPF_GLOBALS_H

#include "maps.h"

const volatile struct settings gate_settings SEC(".rodata.gate");
struct state gate_state SEC(".data.gate");

#endif
