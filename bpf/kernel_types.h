/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's fields that the programs use. CO-RE finds their real offsets. */
#ifndef PERFGATE_BPF_KERNEL_TYPES_H
#define PERFGATE_BPF_KERNEL_TYPES_H

#include <linux/perf_event.h>
#include <linux/types.h>

#define TS_COMPAT 0x0002

enum cgroup_subsys_id {
	perf_event_cgrp_id,
};

enum perf_event_task_context {
	perf_sw_context = 1,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs {
	long orig_ax;
	unsigned long ip;
	unsigned long sp;
};

struct thread_info {
	__u32 status;
};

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

struct file {
	void *private_data;
};

struct fdtable {
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct task_struct {
	struct thread_info thread_info;
	int pid;
	int tgid;
	char comm[16];
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct files_struct *files;
	unsigned long sas_ss_sp;
	unsigned long sas_ss_size;
	struct css_set *cgroups;
};

typedef struct {
	__s64 counter;
} atomic64_t;

struct pmu {
	int task_ctx_nr;
	void *setup_aux;
};

struct perf_cgroup {
	struct cgroup_subsys_state css;
};

struct perf_event {
	struct pmu *pmu;
	struct perf_event_attr attr;
	int cpu;
	atomic64_t lost_samples;
	void *tp_event;
	struct perf_cgroup *cgrp;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

#pragma clang attribute pop

#endif
