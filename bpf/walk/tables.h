/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking up what the tool has said of a piece of code, and asking it for what it has not. */
#ifndef PERFGATE_BPF_WALK_TABLES_H
#define PERFGATE_BPF_WALK_TABLES_H

#include "../pids.h"
#include "mappings.h"

/* The tool gives these their sizes, if it needs them. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, struct file_key);
	__type(value, __u32);
} walk_files SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct unwind_node);
} walk_nodes SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct unwind_rule);
} walk_rules SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1);
} walk_requests SEC(".maps");

/* What is known of one address. Tables never change, so this never goes stale. */
struct code_facts {
	/* The table's number in the upper half, and the offset in the file in the lower. */
	__u64 place;
	struct unwind_rule rule;
	__u32 marks, unused;
};

/* Send @request, unless @key in @map shows that it has been sent. False if it could not be. */
static __always_inline bool request_once(void *map, const void *key, struct unwind_request *request)
{
	__u32 requested = TABLE_REQUESTED;

	if (bpf_map_update_elem(map, key, &requested, BPF_NOEXIST))
		return bpf_map_lookup_elem(map, key);
	if (!bpf_ringbuf_output(&walk_requests, request, sizeof(*request), 0))
		return true;
	bpf_map_delete_elem(map, key);
	return false;
}

/* Returns what walk_files holds for the mapping's file. */
__noinline int find_table(const struct code_mapping *mapping)
{
	struct unwind_request request;
	const __u32 *table;

	if (!mapping || mapping->is_anonymous)
		return TABLE_NOT_ELF;
	/* Linux 6.1 takes no key from behind a global function's argument. */
	request.file = mapping->file;
	table = bpf_map_lookup_elem(&walk_files, &request.file);
	if (table)
		return (int)*table;
	request.start = mapping->start;
	request.end = mapping->end;
	request.pid = id_at(bpf_get_current_task_btf(), gate_state.pid_level);
	request.unused = 0;
	return request_once(&walk_files, &request.file, &request) ? TABLE_REQUESTED : TABLE_FAILED;
}

/* @step if @row begins at or before @offset, and else 0. A branch would double the verifier's work. */
static __always_inline __u64 step_if_reached(const struct unwind_row *row, __u64 offset, __u64 step)
{
	__s64 difference = (__s64)(row->offset - offset - 1);

	barrier_var(difference);
	difference >>= 63;
	barrier_var(difference);
	difference &= (__s64)step;
	/* Or the caller's sum becomes an "or", whose bounds Linux 6.1 loses. */
	barrier_var(difference);
	return difference;
}

/* The last row that begins at or before @offset. */
static __always_inline const struct unwind_row *search_node(const struct unwind_node *node,
							    __u32 offset)
{
	const __u64 window = 256;
	__u64 at = step_if_reached(&node->rows[NODE_ROWS - window], offset, NODE_ROWS - window);

#pragma unroll
	for (__u64 step = window / 2; step; step /= 2)
		at += step_if_reached(&node->rows[at + step], offset, step);
	return &node->rows[at];
}

/* Fill in @facts for @place. Returns 0 or -1. */
__noinline int search_table(struct code_facts *facts, __u64 place)
{
	__u32 number = place >> 32;

	for (int depth = 0; facts && depth < MAX_TREE_DEPTH; depth++) {
		const struct unwind_node *node = bpf_map_lookup_elem(&walk_nodes, &number);
		const struct unwind_rule *rule;
		const struct unwind_row *row;

		if (!node)
			break;
		row = search_node(node, place);
		number = node->is_leaf ? row->rule : row->child;
		if (!node->is_leaf)
			continue;
		rule = bpf_map_lookup_elem(&walk_rules, &number);
		if (!rule)
			break;
		*facts = (struct code_facts){ place, *rule, row->marks, 0 };
		return 0;
	}
	return -1;
}

#endif
