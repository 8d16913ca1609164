/* SPDX-License-Identifier: GPL-2.0-only */
/* From an address to its mapping and file. bpf_find_vma() cannot serve: it works once in an interrupt. */
#ifndef PERFGATE_BPF_WALK_MAPPINGS_H
#define PERFGATE_BPF_WALK_MAPPINGS_H

#include "../maps.h"
#include "arch_walk.h"

#define VM_EXEC 4
#define VM_SHARED 8
#define I_CTIME_QUERIED (1U << 31)
#define NS_PER_SECOND 1000000000

/* The kernel's maple tree. A pointer to a node has the node's type in its low bits. */
#define MAPLE_NODE_MASK 255UL
#define MAPLE_TYPE(entry) ((entry) >> 3 & 15)
#define MAPLE_LEAF 1
#define MAPLE_ALLOCATION_RANGE 3
#define MAPLE_PIVOTS 15
#define MAPLE_ALLOCATION_PIVOTS 9
#define MAX_MAPLE_DEPTH 10

/* Larger than any kernel's struct vm_area_struct up to the last field that is read. */
#define VMA_BYTES 192

const volatile struct walk_settings walk_settings SEC(".rodata.walk");

struct code_mapping {
	struct file_key file;
	__u64 start, end, offset;
	bool is_executable, is_anonymous;
};

/* Replace *@entry, a node, by its slot for @address. Returns 0, or -1 if it cannot be read. */
__noinline int descend_maple_node(__u64 *entry, __u64 address)
{
	__u64 pivots[MAPLE_PIVOTS], nr_pivots, slot;
	const __u64 *words;

	if (!entry)
		return -1;
	/* A node is its parent, the highest address of each slot but the last, and the slots. */
	words = (const __u64 *)(*entry & ~MAPLE_NODE_MASK) + 1;
	nr_pivots = MAPLE_TYPE(*entry) == MAPLE_ALLOCATION_RANGE ? MAPLE_ALLOCATION_PIVOTS
								 : MAPLE_PIVOTS;
	if (bpf_probe_read_kernel(pivots, nr_pivots * sizeof(*pivots), words))
		return -1;
	/* A pivot of 0 ends them early. */
	for (slot = 0; slot < nr_pivots; slot++)
		if (pivots[slot] - 1 >= address - 1)
			break;
	return bpf_probe_read_kernel(entry, sizeof(*entry), words + nr_pivots + slot) ? -1 : 0;
}

/* Not the time of modification, which cp -p and reproducible builds set as they like. */
static __always_inline __u64 change_time(struct inode *inode)
{
	struct inode___before_6_11 *later = (void *)inode;
	struct inode___before_6_6 *earlier = (void *)inode;
	struct {
		__u64 seconds, ns;
	} time = {};

	if (bpf_core_field_exists(inode->i_ctime_sec))
		return BPF_CORE_READ(inode, i_ctime_sec) * NS_PER_SECOND +
		       (BPF_CORE_READ(inode, i_ctime_nsec) & ~I_CTIME_QUERIED);
	if (bpf_core_field_exists(later->__i_ctime))
		bpf_core_read(&time, sizeof(time), &later->__i_ctime);
	else
		bpf_core_read(&time, sizeof(time), &earlier->i_ctime);
	return time.seconds * NS_PER_SECOND + time.ns;
}

/* The tree is read without its lock, so @entry may be anything. Returns 0 or -1. */
__noinline int read_mapping(__u64 entry, __u64 address, struct code_mapping *mapping)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	__u64 copy[VMA_BYTES / sizeof(__u64)];
	const struct vm_area_struct *vma = (void *)copy;
	__u32 last = bpf_core_field_offset(vma->vm_file);
	struct inode *inode;
	struct file *file;

	if (!mapping || bpf_probe_read_kernel(copy, last + sizeof(void *), (void *)entry) ||
	    vma->vm_mm != mm || address < vma->vm_start || address >= vma->vm_end)
		return -1;
	/* A JIT compiler may keep its code in a file that it writes through another mapping. */
	file = vma->vm_flags & VM_SHARED ? NULL : vma->vm_file;
	*mapping = (struct code_mapping){
		.start = vma->vm_start,
		.end = vma->vm_end,
		.is_executable = vma->vm_flags & VM_EXEC,
		.is_anonymous = !file && vma->vm_start != (__u64)mm->context.vdso,
	};
	if (!file)
		return 0;
	inode = BPF_CORE_READ(file, f_inode);
	mapping->offset = vma->vm_pgoff << walk_settings.page_shift;
	mapping->file.inode = BPF_CORE_READ(inode, i_ino);
	mapping->file.size = BPF_CORE_READ(inode, i_size);
	mapping->file.changed_ns = change_time(inode);
	mapping->file.device = BPF_CORE_READ(inode, i_sb, s_dev);
	return 0;
}

/* Sets *@version to a number that changes with every change of a mapping. False before Linux 6.4. */
static __always_inline bool read_mappings_version(const struct mm_struct *mm, __u32 *version)
{
	const struct mm_struct___before_6_14 *earlier = (const void *)mm;

	if (bpf_core_field_exists(mm->mm_lock_seq.sequence))
		*version = mm->mm_lock_seq.sequence;
	else if (bpf_core_field_exists(earlier->mm_lock_seq))
		*version = earlier->mm_lock_seq;
	else
		return false;
	return true;
}

/* In the current task. Returns 0, or -1 if nothing is mapped at @address. */
static __always_inline int find_mapping(__u64 address, struct code_mapping *mapping)
{
	__u64 entry = (__u64)bpf_get_current_task_btf()->mm->mm_mt.ma_root;

	for (int depth = 0; depth < MAX_MAPLE_DEPTH; depth++) {
		bool is_leaf = MAPLE_TYPE(entry) == MAPLE_LEAF;

		if (descend_maple_node(&entry, address))
			return -1;
		if (is_leaf)
			return read_mapping(entry, address, mapping);
	}
	return -1;
}

#endif
