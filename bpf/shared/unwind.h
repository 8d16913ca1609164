/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables with which the filter of --under walks a stack. */
#ifndef PERFGATE_BPF_SHARED_UNWIND_H
#define PERFGATE_BPF_SHARED_UNWIND_H

#include "settings.h"

#define MAX_FRAMES 1024

/*
 * How to get from a frame to its caller. The CFA, or canonical frame address, is the caller's
 * stack pointer. Registers have their DWARF numbers.
 */
enum rule_kind {
	/* Nothing describes this code, so the walk can only guess. */
	RULE_NONE,
	/* CFA = base + cfa_offset */
	RULE_REGISTER,
	/* CFA = *(base + cfa_offset) + extra */
	RULE_DEREFERENCE,
	/* CFA = base + cfa_offset, and one word more from byte number extra of a 16-byte PLT entry. */
	RULE_PLT,
	/*
	 * CFA >= base + cfa_offset, as where a frame pointer need not point to its frame's top. The
	 * offsets count from that bound, and the caller's own frame pointer must show where it is.
	 */
	RULE_AT_LEAST,
	/*
	 * Go has called C. A depth is at base + cfa_offset, and a goroutine g beside it.
	 * CFA = g->stack.hi - depth + extra, or depth + extra if g is NULL.
	 */
	RULE_CGO_CALL,
	/*
	 * Go's runtime is on the thread's stack, and the caller is where the goroutine left off:
	 * at g->m->curg->sched. curg is at extra in m. g is in a register, or else at cfa_offset from
	 * the thread pointer. A link register is at return_offset in curg.
	 */
	RULE_GOROUTINE,
	/* The kernel's signal frame is at the stack pointer. */
	RULE_SIGNAL,
	/* The outermost frame. */
	RULE_END,
	/* Between two functions. No call returns to the next, so a coroutine's stack begins there. */
	RULE_PADDING,
	/* The unwind data says something that the other kinds cannot express. */
	RULE_UNSUPPORTED,
};

/* The registers, beside the stack pointer, that are followed from frame to frame. */
enum {
	TRACKED_FP,
	/* On x86, code that realigns its stack keeps its frame in this one. On arm64, Go keeps g. */
	TRACKED_BASE,
	NR_TRACKED,
};

enum saved_at {
	SAVED_UNCHANGED,
	/* In memory, at an offset from the CFA or from the frame pointer. */
	SAVED_AT_CFA,
	SAVED_AT_FP,
	/* For the return address only: the offset is the number of the register that holds it. */
	SAVED_IN_REGISTER,
	SAVED_NOWHERE,
};

/* It has no padding, so that equal rules are equal bytes. */
struct unwind_rule {
	__s32 cfa_offset;
	__s32 return_offset, saved_offset[NR_TRACKED];
	__s16 extra;
	/* An enum rule_kind, a register, and an enum saved_at for each offset above. */
	__u8 kind, base;
	__u8 return_at, saved_at[NR_TRACKED];
	/* The return address follows no call, so it is looked up as it is. */
	__u8 caller_interrupted;
};

/* Where there is a link register, Go pushes it in so many bytes before it fakes a call. */
#define GO_PUSHED_LINK_SIZE 16

#define MAX_RULES 65536

/* Each mark has two bits: shifted by MARK_FOR_UNDER for --under, and the next for --not-under. */
#define MARK_FOR_UNDER 1
#define MARK_FOR_NOT_UNDER 2
#define MARK_BITS 3

enum mark_shift {
	/* A frame here shows that a named function is under way. */
	MARK_INSIDE = 0,
	/* Only a named function jumps here. So one is under way, unless the caller has the next mark. */
	MARK_TAIL_CALLEE = 2,
	MARK_CALLS_TAIL_CALLEE = 4,
};

/* It holds from its offset in the file up to the next row's. */
struct unwind_row {
	__u32 offset;
	union {
		struct {
			__u16 rule, marks;
		};
		/* In a node that is no leaf. */
		__u32 child;
	};
};

/* A file's rows form a tree, so that memory is taken only as tables come. A node fills a page. */
#define NODE_ROWS 502
#define MAX_TREE_DEPTH 3
#define MAX_NODES 65536

struct unwind_node {
	__u32 is_leaf, unused;
	/* Sorted. Those past the last have the highest offset. */
	struct unwind_row rows[NODE_ROWS];
};

/* A file as its mappings show it, which on overlayfs is not as stat() does. All zero for the vDSO. */
struct file_key {
	__u64 inode, size, changed_ns;
	__u32 device, unused;
};

#define MAX_FILES 8192

/* What the map of files holds: one of these, or the number of the table's root node. */
enum {
	TABLE_REQUESTED,
	/* It is not ELF, as with the files in which some JIT compilers keep their code. */
	TABLE_NOT_ELF,
	TABLE_FAILED,
	FIRST_NODE,
};

/* The filter has met code that the tool has not described yet. */
struct unwind_request {
	struct file_key file;
	/* The mapping, and a thread that has it, by its id in perfgate's pid namespace. */
	__u64 start, end;
	__u32 pid, unused;
};

/* How a walk ended. Those from FIRST_UNDECIDED on are the reasons why it could not decide. */
enum walk_outcome {
	WALK_KEPT,
	WALK_DROPPED,
	WALK_TABLE_PENDING,
	WALK_NO_TABLE,
	WALK_NO_UNWIND_DATA,
	WALK_GENERATED_CODE,
	WALK_UNLISTED_JIT_CODE,
	WALK_UNSUPPORTED_RULE,
	WALK_UNREADABLE_STACK,
	WALK_BAD_ADDRESS,
	WALK_TOO_DEEP,
	WALK_32_BIT,
	WALK_NO_KERNEL_STACK,
	WALK_IN_PROBE,
	NR_WALK_OUTCOMES,
	FIRST_UNDECIDED = WALK_TABLE_PENDING,
};

#define MAX_KERNEL_FRAMES 127
#define MAX_KERNEL_RANGES 128
#define KERNEL_PIECE_SIZE 1024

struct kernel_range {
	__u64 start;
	__u32 size, marks;
};

struct walk_settings {
	/* MARK_FOR_UNDER and MARK_FOR_NOT_UNDER, if that option is given at all, and for user code. */
	__u8 marks, user_marks;
	__u8 keep_undecided;
	/* Some name is jit:NAME. The code that a perf map lists is known to keep frame pointers. */
	__u8 jit;
	__u8 has_syscalls;
	/* The kernel takes a sample's time after its filter has run, as it did before Linux 6.3. */
	__u8 stamps_late;
	__u8 page_shift;
	/* By system call number. */
	__u8 syscall_marks[MAX_SYSCALLS];
	__u32 nr_kernel_ranges;
	struct kernel_range kernel_ranges[MAX_KERNEL_RANGES];
};

#endif
