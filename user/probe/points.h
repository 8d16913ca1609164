/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes in the kernel share in serving --from and --to. */
#ifndef PERFGATE_PROBE_POINTS_H
#define PERFGATE_PROBE_POINTS_H

#include <linux/bpf.h>

#include "gate/gate.h"
#include "probe/span.h"

struct program_kind {
	enum bpf_prog_type type;
	/* For fentry and fexit. */
	enum bpf_attach_type attach_type;
	int btf_id;
};

/* Before @gate is loaded, ask for the program that points_program() then returns. */
void points_configure(struct gate *gate);
const struct bpf_program *points_program(const struct gate *gate);

/*
 * Load a copy of a loaded program, with @points and @readings for any placeholders that it has.
 * Returns its descriptor, or -1 with errno set.
 */
int points_load_copy(const struct bpf_program *model, struct program_kind kind, __u16 points,
		     __u16 readings);

/* A line such as "from:1 PLACE" for each of @points. */
void points_describe(__u16 points, const char *place, FILE *out);
/* The same, after a line "PLACE" if --in names the call. */
void call_uses_describe(const struct call_uses *uses, const char *place, FILE *out);

#endif
