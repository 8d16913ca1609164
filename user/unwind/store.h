/* SPDX-License-Identifier: GPL-2.0-only */
/* The unwind tables as the kernel holds them. Functions that fail have told the user why. */
#ifndef PERFGATE_UNWIND_STORE_H
#define PERFGATE_UNWIND_STORE_H

#include "gate/gate.h"
#include "unwind/table.h"

/* Set the first two members, and zero the rest. */
struct table_store {
	struct gate *gate;
	const struct rule_set *rules;
	/* How many of each the kernel has. */
	uint32_t nr_rules, nr_nodes;
};

/* Before the gate is loaded. */
void table_store_configure(struct gate *gate);

/* The key under which the filter will meet the file of @image. */
int table_store_identify(const struct table_store *store, const struct image *image,
			 struct file_key *key);
/* Once it has returned, the filter uses @table. @name is for messages. */
int table_store_add(struct table_store *store, const struct file_key *key,
		    const struct unwind_table *table, const char *name);
/* Answer a request with TABLE_NOT_ELF or TABLE_FAILED. */
void table_store_decline(const struct table_store *store, const struct file_key *key, uint32_t why);
/* Have the filter ask again, when it next meets the file. */
void table_store_forget(const struct table_store *store, const struct file_key *key);

#endif
