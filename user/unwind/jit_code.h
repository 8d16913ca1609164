/* SPDX-License-Identifier: GPL-2.0-only */
/* The generated code of one address space, as its perf map has described it so far. */
#ifndef PERFGATE_UNWIND_JIT_CODE_H
#define PERFGATE_UNWIND_JIT_CODE_H

#include <stdint.h>

#include "bpf/shared/jit.h"
#include "util/list.h"

struct jit_range {
	uint64_t start, end;
	enum jit_mark mark;
	bool is_stub;
};

/* A zeroed one is empty. */
struct jit_code {
	/* A tree for tsearch(), of ranges that do not overlap. */
	void *ranges;
	size_t count;
	/* Some range has evicted one with another mark. */
	bool was_reused;
	/* What has changed since the last flush, in pages. */
	struct {
		struct jit_range *items;
		size_t count;
	} changed;
};

/* Runtimes reuse addresses and never say that code is gone. So this evicts all that it overlaps. */
void jit_code_add(struct jit_code *code, struct jit_range range);
void jit_code_add_all(struct jit_code *code, const struct jit_code *from);
void jit_code_clear(struct jit_code *code);

/* @page is NULL if nothing is listed in it any more. */
typedef void jit_page_writer(void *context, uint64_t number, const struct jit_page *page);

/* Write each page that has changed, once. */
void jit_code_flush(struct jit_code *code, jit_page_writer *write_page, void *context);
void jit_code_free(struct jit_code *code);

#endif
