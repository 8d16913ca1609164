/* SPDX-License-Identifier: GPL-2.0-only */
/* The generated skeleton. Only a module that owns some of its programs includes this. */
#ifndef PERFGATE_GATE_SKELETON_H
#define PERFGATE_GATE_SKELETON_H

#include "bpf/inspect.h"
#include "bpf/shared/jit.h"
#include "bpf/shared/settings.h"
#include "bpf/shared/state.h"
#include "bpf/shared/threads.h"
#include "bpf/shared/unwind.h"
#include "programs.skel.h"

struct gate;

struct programs *gate_programs(const struct gate *gate);

#endif
