/* SPDX-License-Identifier: GPL-2.0-only */
/* The maps and programs of the sample gate tests, made with bpf(2) alone. */
#ifndef SAMPLE_GATE_BPF_H
#define SAMPLE_GATE_BPF_H

#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stddef.h>
#include <stdint.h>

#include "sample_gate_util.h"

#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL
#endif

static inline int sys_bpf(enum bpf_cmd cmd, union bpf_attr *attr)
{
	return syscall(__NR_bpf, cmd, attr, sizeof(*attr));
}

/* The types of a map's value, by their ids in load_btf(). */
enum value_type {
	VALUE_INT = 1,
	VALUE_SHORT,
	VALUE_FOUR_INTS,
	TYPE_SPIN_LOCK,
	VALUE_WITH_LOCK,
	TYPE_TIMER,
	VALUE_WITH_TIMER,
	TYPE_TASK,
	TYPE_TAGGED_TASK,
	TYPE_KPTR,
	VALUE_WITH_KPTR,
};

static inline __u32 value_size(enum value_type type)
{
	return type == VALUE_SHORT ? 2 : type == VALUE_INT ? 4 : type == VALUE_FOUR_INTS ? 16 : 24;
}

struct btf_names {
	char none[1], a[2], b[2];
	char lock[sizeof("bpf_spin_lock")], timer[sizeof("bpf_timer")];
	char task[sizeof("task_struct")], kptr[sizeof("kptr_untrusted")];
};

#define NAME(name) offsetof(struct btf_names, name)
#define INFO(kind, members) (BTF_KIND_##kind << 24 | (members))

static inline int load_btf(enum value_type value)
{
	/* clang-format off */
	static const __u32 types[] = {
		NAME(a), INFO(INT, 0), 4, BTF_INT_SIGNED << 24 | 32,
		NAME(b), INFO(INT, 0), 2, BTF_INT_SIGNED << 24 | 16,
		0, INFO(ARRAY, 0), 0, VALUE_INT, VALUE_INT, 4,
		NAME(lock), INFO(STRUCT, 1), 4, NAME(a), VALUE_INT, 0,
		0, INFO(STRUCT, 2), 24, NAME(a), VALUE_INT, 0, NAME(b), TYPE_SPIN_LOCK, 64,
		NAME(timer), INFO(STRUCT, 1), 16, NAME(a), VALUE_FOUR_INTS, 0,
		0, INFO(STRUCT, 2), 24, NAME(a), VALUE_INT, 0, NAME(b), TYPE_TIMER, 64,
		NAME(task), INFO(STRUCT, 1), 4, NAME(a), VALUE_INT, 0,
		NAME(kptr), INFO(TYPE_TAG, 0), TYPE_TASK,
		0, INFO(PTR, 0), TYPE_TAGGED_TASK,
		0, INFO(STRUCT, 2), 24, NAME(a), VALUE_INT, 0, NAME(b), TYPE_KPTR, 64,
	};
	/* clang-format on */
	struct {
		struct btf_header header;
		char types[sizeof(types)];
		struct btf_names names;
	} btf = {
		.header.magic = BTF_MAGIC,
		.header.version = BTF_VERSION,
		.header.hdr_len = sizeof(btf.header),
		.header.type_len = sizeof(types),
		.header.str_off = sizeof(types),
		.header.str_len = sizeof(btf.names),
		.names = { "", "a", "b", "bpf_spin_lock", "bpf_timer", "task_struct",
			   "kptr_untrusted" },
	};
	union bpf_attr attr;

	/* A kernel without BTF of its own refuses the whole blob over this tag. */
	if (value != VALUE_WITH_KPTR)
		btf.names.kptr[0] = 'x';
	memcpy(btf.types, types, sizeof(types));
	memset(&attr, 0, sizeof(attr));
	attr.btf = (uintptr_t)&btf;
	attr.btf_size = sizeof(btf.header) + sizeof(types) + sizeof(btf.names);
	return sys_bpf(BPF_BTF_LOAD, &attr);
}

#undef NAME
#undef INFO

static inline int map_new(enum bpf_map_type type, enum value_type value, int entries, int flags)
{
	int btf = must(load_btf(value)), map;
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = sizeof(int);
	attr.value_size = value_size(value);
	attr.max_entries = entries;
	attr.map_flags = flags;
	attr.btf_fd = btf;
	attr.btf_key_type_id = VALUE_INT;
	attr.btf_value_type_id = value;
	map = must(sys_bpf(BPF_MAP_CREATE, &attr));
	close(btf);
	return map;
}

static inline int array_new(enum value_type value, int entries, int flags)
{
	return map_new(BPF_MAP_TYPE_ARRAY, value, entries, flags);
}

static inline int task_map_new(enum value_type value, int flags)
{
	return map_new(BPF_MAP_TYPE_TASK_STORAGE, value, 0, flags | BPF_F_NO_PREALLOC);
}

/* Look up, update or delete an element. */
static inline void map_elem(enum bpf_cmd cmd, int map, int key, void *value)
{
	union bpf_attr attr;
	int err;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)value;
	/* The task's storage may be going away with an earlier map's value. */
	do {
		err = sys_bpf(cmd, &attr);
	} while (err && errno == EAGAIN);
	must(err);
}

static inline void task_elem(enum bpf_cmd cmd, int map, pid_t tid, void *value)
{
	/* A leader needs no flag. */
	int pidfd = syscall(__NR_pidfd_open, tid, 0);

	if (pidfd < 0)
		pidfd = must(syscall(__NR_pidfd_open, tid, PIDFD_THREAD));
	map_elem(cmd, map, pidfd, value);
	close(pidfd);
}

static inline void set_thread_word(int map, pid_t tid, __s32 word)
{
	task_elem(BPF_MAP_UPDATE_ELEM, map, tid, &word);
}

/* The id of a map or a program: the info of both starts with a type and the id. */
static inline __u32 object_id(int fd)
{
	__u32 info[2] = {};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)info;
	must(sys_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr));
	return info[1];
}

static inline int object_open(enum bpf_cmd get_fd, __u32 id, int flags)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_id = id;
	attr.open_flags = flags;
	return sys_bpf(get_fd, &attr);
}

static inline int map_open(__u32 id, int flags)
{
	return object_open(BPF_MAP_GET_FD_BY_ID, id, flags);
}

/* Whether the object goes away in ten seconds. Nothing signals it, so poll. */
static inline bool object_released(enum bpf_cmd get_fd, __u32 id)
{
	for (int i = 0; i < 5000; i++) {
		int fd = object_open(get_fd, id, 0);

		if (fd < 0)
			return errno == ENOENT;
		close(fd);
		usleep(2000);
	}
	return false;
}

static inline bool map_released(__u32 id)
{
	return object_released(BPF_MAP_GET_FD_BY_ID, id);
}

static inline int program_load(enum bpf_prog_type type, const struct bpf_insn *insns, size_t size,
			       __u32 flags)
{
	static const char license[] = "GPL";
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.prog_flags = flags;
	attr.insns = (uintptr_t)insns;
	attr.insn_cnt = size / sizeof(*insns);
	attr.license = (uintptr_t)license;
	return sys_bpf(BPF_PROG_LOAD, &attr);
}

/* An overflow filter that adds @addend to the word of @array's one element. */
static inline int adder_new(int array, int addend, int verdict)
{
	const struct bpf_insn insns[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, array },
		{},
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_2, 0, 0, addend },
		{ BPF_STX | BPF_W | BPF_ATOMIC, BPF_REG_1, BPF_REG_2, 0, BPF_ADD },
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, verdict },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	return must(program_load(BPF_PROG_TYPE_PERF_EVENT, insns, sizeof(insns), 0));
}

#endif /* SAMPLE_GATE_BPF_H */
