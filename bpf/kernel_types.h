/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's fields that the programs use. CO-RE finds their real offsets. */
#ifndef PERFGATE_BPF_KERNEL_TYPES_H
#define PERFGATE_BPF_KERNEL_TYPES_H

#include <linux/perf_event.h>
#include <linux/types.h>

#include "arch_types.h"

enum cgroup_subsys_id {
	perf_event_cgrp_id,
};

enum perf_event_task_context {
	perf_sw_context = 1,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct upid {
	int nr;
};

struct pid {
	unsigned int level;
	struct upid numbers[];
};

struct kernfs_node {
	__u64 id;
};

struct cgroup {
	struct kernfs_node *kn;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct css_set {
	/* C wants a member before a flexible array. */
	int unused;
	struct cgroup_subsys_state *subsys[];
};

struct super_block {
	__u32 s_dev;
};

struct inode {
	struct super_block *i_sb;
	unsigned long i_ino;
	long long i_size;
	long long i_ctime_sec;
	__u32 i_ctime_nsec;
};

struct timespec64 {
	long long tv_sec;
	long tv_nsec;
};

struct inode___before_6_6 {
	struct timespec64 i_ctime;
};

struct inode___before_6_11 {
	struct timespec64 __i_ctime;
};

struct vm_area_struct {
	unsigned long vm_start, vm_end;
	struct mm_struct *vm_mm;
	unsigned long vm_flags, vm_pgoff;
	struct file *vm_file;
};

struct maple_tree {
	void *ma_root;
};

struct mm_struct {
	struct maple_tree mm_mt;
	unsigned long task_size, start_code, start_stack;
	struct mm_context context;
	struct seqcount {
		unsigned int sequence;
	} mm_lock_seq;
	struct {
		unsigned long __mm_flags[1];
	} flags;
};

struct mm_struct___before_6_18 {
	unsigned long flags;
};

struct mm_struct___before_6_14 {
	int mm_lock_seq;
};

struct file {
	struct inode *f_inode;
	const void *f_op;
	void *private_data;
};

struct fdtable {
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct list_head {
	struct list_head *next, *prev;
};

struct uprobe {
	struct list_head consumers;
};

struct trace_uprobe {
	struct uprobe *uprobe;
};

struct uprobe_dispatch_data {
	struct trace_uprobe *tu;
	unsigned long bp_addr;
};

struct uprobe_task {
	/* While a handler from tracefs runs, its struct uprobe_dispatch_data; then the probe's address. */
	unsigned long vaddr;
	/* During a single step. */
	struct uprobe *active_uprobe;
	unsigned long xol_vaddr;
};

struct sched_entity {
	__u64 sum_exec_runtime;
};

struct sched_info {
	unsigned long long run_delay;
};

struct task_struct {
	struct thread_info thread_info;
	struct sched_entity se;
	struct sched_info sched_info;
	int pid;
	int tgid;
	char comm[16];
	unsigned int flags;
	struct task_struct *group_leader, *real_parent;
	void *vfork_done;
	int exit_code, on_cpu;
	unsigned int in_execve : 1;
	unsigned long nvcsw, nivcsw;
	__u64 start_time, self_exec_id;
	struct pid *thread_pid;
	struct mm_struct *mm;
	struct files_struct *files;
	struct signal_struct *signal;
	unsigned long sas_ss_sp;
	unsigned long sas_ss_size;
	struct css_set *cgroups;
	struct uprobe_task *utask;
	struct thread_struct thread;
	struct perf_event_context *perf_event_ctxp;
};

/* One for hardware events, and one for software events. */
struct task_struct___before_6_2 {
	void *perf_event_ctxp[2];
};

struct linux_binprm {
	unsigned int secureexec : 1;
	unsigned int per_clear;
	unsigned int interp_flags;
};

typedef struct {
	__s64 counter;
} atomic64_t;

typedef struct {
	int counter;
} atomic_t;

struct signal_struct {
	atomic_t live;
};

struct pmu {
	const char *name;
	int task_ctx_nr;
	void *setup_aux;
};

struct perf_cgroup {
	struct cgroup_subsys_state css;
};

struct hw_perf_event {
	struct task_struct *target;
};

struct perf_event_context {
	struct task_struct *task;
	struct perf_event_context *parent_ctx;
	__u64 parent_gen, generation;
};

struct perf_event_attr___since_6_19 {
	__u64 defer_callchain : 1;
};

struct perf_event {
	struct pmu *pmu;
	struct perf_event_attr attr;
	int cpu;
	atomic64_t lost_samples;
	void *tp_event;
	struct perf_cgroup *cgrp;
	__u64 id;
	struct hw_perf_event hw;
	struct perf_event_context *ctx;
	struct perf_event *parent;
	struct list_head child_list;
	/* A refcount_t in later kernels, which is laid out alike. */
	atomic_t mmap_count;
	atomic_t event_limit;
	void *rb;
	void *fasync;
	void *prog;
	void *orig_overflow_handler;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

struct bpf_iter__task_file {
	struct bpf_iter_meta *meta;
	__u32 fd;
	struct file *file;
};

#pragma clang attribute pop

#endif
