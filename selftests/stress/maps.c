// SPDX-License-Identifier: GPL-2.0-only
/* The ABI tests' BTF has a kptr, which the debug kernel refuses for want of BTF of its own. */
#include "stress.h"

#define NAMES "\0a\0b\0bpf_spin_lock"
#define INFO(kind, members) (BTF_KIND_##kind << 24 | (members))

enum name {
	A = 1,
	B = 3,
	SPIN_LOCK = 5,
};

/* The types of enum value_type, up to VALUE_WITH_LOCK. */
int make_btf(void)
{
	/* clang-format off */
	static const __u32 types[] = {
		A, INFO(INT, 0), 4, BTF_INT_SIGNED << 24 | 32,
		B, INFO(INT, 0), 2, BTF_INT_SIGNED << 24 | 16,
		0, INFO(ARRAY, 0), 0, VALUE_INT, VALUE_INT, 4,
		SPIN_LOCK, INFO(STRUCT, 1), 4, A, VALUE_INT, 0,
		0, INFO(STRUCT, 2), 24, A, VALUE_INT, 0, B, TYPE_SPIN_LOCK, 64,
	};
	/* clang-format on */
	struct {
		struct btf_header header;
		char types[sizeof(types)];
		char names[sizeof(NAMES)];
	} btf = {
		.header.magic = BTF_MAGIC,
		.header.version = BTF_VERSION,
		.header.hdr_len = sizeof(btf.header),
		.header.type_len = sizeof(types),
		.header.str_off = sizeof(types),
		.header.str_len = sizeof(NAMES),
		.names = NAMES,
	};
	union bpf_attr attr;

	memcpy(btf.types, types, sizeof(types));
	memset(&attr, 0, sizeof(attr));
	attr.btf = (uintptr_t)&btf;
	attr.btf_size = sizeof(btf.header) + sizeof(types) + sizeof(NAMES);
	return must(sys_bpf(BPF_BTF_LOAD, &attr));
}

/* With one element, if its type has a size. */
int make_map(enum bpf_map_type type, enum value_type value, int flags)
{
	int btf = make_btf(), map;
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = sizeof(int);
	attr.value_size = value_size(value);
	attr.max_entries = type != BPF_MAP_TYPE_TASK_STORAGE;
	attr.map_flags = flags;
	attr.btf_fd = btf;
	attr.btf_key_type_id = VALUE_INT;
	attr.btf_value_type_id = value;
	map = must(sys_bpf(BPF_MAP_CREATE, &attr));
	close(btf);
	return map;
}

/* An array whose one word is 1, and an empty task map. */
struct perf_event_sample_gate shut_maps(void)
{
	struct perf_event_sample_gate arg = {
		.map_fd = make_map(BPF_MAP_TYPE_ARRAY, VALUE_INT, 0),
		.task_map_fd = make_map(BPF_MAP_TYPE_TASK_STORAGE, VALUE_INT, BPF_F_NO_PREALLOC),
	};
	__s32 word = 1;

	map_elem(BPF_MAP_UPDATE_ELEM, arg.map_fd, 0, &word);
	return arg;
}
