/* SPDX-License-Identifier: GPL-2.0-only */
/* Models: programs in SEC("?model"), which are never attached, but copied for each place. */
#ifndef PERFGATE_GATE_MODELS_H
#define PERFGATE_GATE_MODELS_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

/* Before the BPF object is opened. */
void models_register(void);

/*
 * Describe a loaded model's functions in @options. Without that the verifier would take its global
 * functions for static ones, and check them again for each path that leads to them.
 */
void model_describe_functions(const struct bpf_program *program,
			      struct bpf_prog_load_opts *options);

#endif
