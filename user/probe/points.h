/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kinds of trigger share in serving --from and --to. */
#ifndef PERFGATE_PROBE_POINTS_H
#define PERFGATE_PROBE_POINTS_H

#include <linux/bpf.h>

#include "gate/gate.h"

struct program_kind {
	enum bpf_prog_type type;
	/* For fentry and fexit. */
	enum bpf_attach_type attach_type;
	int btf_id;
};

/*
 * Load a copy of a loaded program, with @points for its placeholder if it has one.
 * Returns its descriptor, or -1 with errno set.
 */
int points_load_copy(const struct bpf_program *model, struct program_kind kind, __u16 points);

/* A line such as "from:1 PLACE" for each of @points. */
void points_describe(__u16 points, const char *place, FILE *out);

#endif
