/* SPDX-License-Identifier: GPL-2.0-only */
/* How the tool tells the filter what perf maps say, and how it hears of the processes that have them. */
#ifndef PERFGATE_BPF_SHARED_JIT_H
#define PERFGATE_BPF_SHARED_JIT_H

#include "unwind.h"

#define JIT_PAGE_SIZE 4096
#define MAX_JIT_PAGES 131072
#define MAX_JIT_PROCESSES 4096

/* What /tmp/perf-PID.map says of each byte of a page, in two bits. */
enum jit_mark {
	JIT_UNLISTED,
	JIT_UNDER = MARK_FOR_UNDER,
	JIT_NOT_UNDER = MARK_FOR_NOT_UNDER,
	JIT_OTHER,
};

struct jit_page {
	/* Byte N of the page has bits 2 * (N % 4) and up of element N / 4. */
	__u8 marks[JIT_PAGE_SIZE / 4];
	/* Likewise, a bit for code that runs in its caller's frame, unless it builds a stub's. */
	__u8 is_stub[JIT_PAGE_SIZE / 8];
};

/* No address is in this page. A forked child has it once it has its copy of its parent's pages. */
#define JIT_COPIED_PAGE (~0ULL)

struct jit_key {
	/* The address divided by JIT_PAGE_SIZE. */
	__u64 page;
	__u64 space;
};

/* Each fork and exec makes an address space with a new number, so no process sees stale pages. */
struct jit_space {
	/* The second is 0 unless it was made by a fork. */
	__u64 number, parent;
	/* When a sample last reported unlisted code. */
	__u64 reported_ns;
	/* Once it has reused addresses: its map's inode, and how much of that the pages reflect. */
	__u64 inode, read_size;
};

enum jit_event_kind {
	JIT_EVENT_UNLISTED,
	JIT_EVENT_FORK,
	JIT_EVENT_EXEC,
	JIT_EVENT_EXIT,
};

struct jit_event {
	__u64 space, parent_space;
	/* On CLOCK_BOOTTIME. */
	__u64 time_ns;
	/* In perfgate's pid namespace, and in the process's own. */
	__u32 pid, own_pid;
	__u32 kind, unused;
};

/* What the tool gives perfgate_jit_progress. @fd is its own descriptor of the map. */
struct jit_progress {
	__u64 pid, space, fd, read_size;
};

struct jit_state {
	__u64 last_space;
	/* How often a process could not be followed for want of room. */
	__u64 refusals;
};

#endif
