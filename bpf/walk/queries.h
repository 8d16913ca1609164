/* SPDX-License-Identifier: GPL-2.0-only */
/* Programs that the tool runs with BPF_PROG_TEST_RUN, to prepare the walks. */
#ifndef PERFGATE_BPF_WALK_QUERIES_H
#define PERFGATE_BPF_WALK_QUERIES_H

#include "mappings.h"

/* Their answers. */
struct file_key identified_file;
__u8 kernel_piece[KERNEL_PIECE_SIZE];

/* Given an address in the tool's own mapping of a file, find the file's key. */
SEC("?raw_tp")
int perfgate_identify(__u64 *args)
{
	struct code_mapping mapping = {};

	gate_state.pid_level = bpf_get_current_task_btf()->thread_pid->level;
	if (find_mapping(args[0], &mapping))
		return 1;
	identified_file = mapping.file;
	return 0;
}

/* Given an address and a size. */
SEC("?raw_tp")
int perfgate_read_code(__u64 *args)
{
	__u64 size = args[1];

	return size > sizeof(kernel_piece) ||
	       bpf_probe_read_kernel(kernel_piece, size, (void *)args[0]);
}

#endif
