/* SPDX-License-Identifier: GPL-2.0-only */
/* Programs at the two ends of kernel functions. */
#ifndef PERFGATE_PROBE_FENTRY_H
#define PERFGATE_PROBE_FENTRY_H

#include "gate/gate.h"

struct btf;

struct hook {
	const char *function;
	/* The loaded program that is copied. */
	const struct bpf_program *model;
	bool at_return;
	/* Mask of the points that it reports; 0 if it opens or closes a window of --in. */
	uint16_t points;
	/* The first of its readings. */
	uint16_t readings;
};

struct hooks {
	struct hook *items;
	size_t count;
};

/* Attach them all in order, as fentry and fexit programs, or none. @btf may be NULL. */
bool fentry_attach(const struct hooks *hooks, const struct btf *btf, struct gate *gate);

static inline void hooks_free(struct hooks *hooks)
{
	free(hooks->items);
}

#endif
