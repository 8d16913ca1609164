// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "unwind/store.h"
#include "util/diag.h"

void table_store_configure(struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	bpf_program__set_autoload(programs->progs.perfgate_identify, true);
	bpf_map__set_max_entries(programs->maps.walk_files, MAX_FILES);
	bpf_map__set_max_entries(programs->maps.walk_nodes, MAX_NODES);
	bpf_map__set_max_entries(programs->maps.walk_rules, MAX_RULES);
}

int table_store_identify(const struct table_store *store, const struct image *image,
			 struct file_key *key)
{
	struct programs *programs = gate_programs(store->gate);
	__u64 address = (uintptr_t)image_contents(image);
	int answer = program_run(programs->progs.perfgate_identify, &address, sizeof(address));

	if (answer < 0)
		return fail_bpf("look up a mapping in the kernel");
	*key = programs->bss->identified_file;
	if (answer)
		return fail(
			"cannot find a mapping in this kernel's memory, so no stack can be walked\n"
			"  use --in, and report the kernel's version to perfgate's maintainers");
	return 0;
}

static int files_map(const struct table_store *store)
{
	return bpf_map__fd(gate_programs(store->gate)->maps.walk_files);
}

static int add_new_rules(struct table_store *store)
{
	int map = bpf_map__fd(gate_programs(store->gate)->maps.walk_rules);

	for (; store->nr_rules < rule_set_count(store->rules); store->nr_rules++)
		if (bpf_map_update_elem(map, &store->nr_rules,
					rule_set_at(store->rules, store->nr_rules), BPF_ANY))
			return -1;
	return 0;
}

/* Store @rows in as many nodes as they need, and add a row for each node to @parents. */
static int add_level(struct table_store *store, const struct unwind_table *rows, bool is_leaf,
		     struct unwind_table *parents)
{
	int map = bpf_map__fd(gate_programs(store->gate)->maps.walk_nodes);

	for (size_t at = 0; at < rows->count; at += NODE_ROWS) {
		struct unwind_node node = { .is_leaf = is_leaf };
		uint32_t number = FIRST_NODE + store->nr_nodes++;

		memset(node.rows, 0xff, sizeof(node.rows));
		memcpy(node.rows, rows->items + at,
		       MIN(rows->count - at, NODE_ROWS) * sizeof(*node.rows));
		if (bpf_map_update_elem(map, &number, &node, BPF_ANY))
			return -1;
		list_add(parents,
			 (struct unwind_row){ .offset = rows->items[at].offset, .child = number });
	}
	return 0;
}

static int add_tree(struct table_store *store, const struct unwind_table *table, uint32_t *root)
{
	struct unwind_table level __cleanup(unwind_table_free) = {};
	int error = add_level(store, table, true, &level);

	while (!error && level.count > 1) {
		struct unwind_table parents = {};

		error = add_level(store, &level, false, &parents);
		unwind_table_free(&level);
		level = parents;
	}
	*root = level.count ? level.items[0].child : TABLE_FAILED;
	return error;
}

int table_store_add(struct table_store *store, const struct file_key *key,
		    const struct unwind_table *table, const char *name)
{
	uint32_t root;

	if (!add_new_rules(store) && !add_tree(store, table, &root) &&
	    !bpf_map_update_elem(files_map(store), key, &root, BPF_ANY))
		return 0;
	if (errno != E2BIG)
		return fail_bpf("give the kernel an unwind table");
	return fail(
		"no room for the unwind table of %s: the limits are %d files and %d MiB in all\n"
		"  record fewer programs at once, or use --in, which walks no stack",
		name, MAX_FILES, MAX_NODES / 256);
}

void table_store_decline(const struct table_store *store, const struct file_key *key, uint32_t why)
{
	bpf_map_update_elem(files_map(store), key, &why, BPF_ANY);
}

void table_store_forget(const struct table_store *store, const struct file_key *key)
{
	bpf_map_delete_elem(files_map(store), key);
}
