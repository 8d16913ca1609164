/* SPDX-License-Identifier: GPL-2.0-only */
/* The generated skeleton, after the types that it uses. */
#ifndef PERFGATE_GATE_SKELETON_H
#define PERFGATE_GATE_SKELETON_H

#include "bpf/inspect.h"
#include "bpf/shared/settings.h"
#include "bpf/shared/state.h"
#include "programs.skel.h"

#endif
