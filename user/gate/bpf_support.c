// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <elf.h>
#include <errno.h>
#include <linux/capability.h>
#include <linux/membarrier.h>
#include <linux/version.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "perfgate_abi.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define ENOUGH_DESCRIPTORS 128
#define NEEDS_PRIVILEGE "run perfgate as root (sudo), or with CAP_BPF and CAP_PERFMON"

/* The end of libbpf's warnings, shown only if something fails. */
static char libbpf_log[1024];

static __printf(2, 0) int keep_log(enum libbpf_print_level level, const char *format, va_list args)
{
	char *message __free = NULL, *joined __free = NULL;
	size_t length;

	if (level != LIBBPF_WARN)
		return 0;
	message = xvformat(format, args);
	joined = xformat("%s%s", libbpf_log, message);
	length = strlen(joined);
	snprintf(libbpf_log, sizeof(libbpf_log), "%s",
		 length < sizeof(libbpf_log) ? joined : joined + length - sizeof(libbpf_log) + 1);
	return 0;
}

void libbpf_log_keep(void)
{
	libbpf_set_print(keep_log);
}

void libbpf_log_print(void)
{
	text_mask_controls(libbpf_log, "\n");
	fputs(libbpf_log, stderr);
}

bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

int require_bpf(void)
{
	int map __close = -1;

	libbpf_log_keep();
	if (!has_capability(CAP_SYS_ADMIN) &&
	    !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return fail("too little privilege to load BPF programs\n  " NEEDS_PRIVILEGE);
	map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(__u32), sizeof(__s32), 1, NULL);
	if (map < 0 && errno == ENOSYS)
		return fail("this kernel has no bpf() system call\n"
			    "  boot one with CONFIG_BPF_SYSCALL, or let the container use bpf()");
	if (map < 0)
		return fail_bpf("create a BPF map");
	if (access(KERNEL_BTF, R_OK))
		return fail("this kernel has no BTF in " KERNEL_BTF "\n"
			    "  boot one with CONFIG_DEBUG_INFO_BTF, and mount sysfs");
	return 0;
}

bool kernel_lets_probes_set_registers(void)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_STX | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_1, .src_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int program __close =
		bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "GPL", code, ARRAY_SIZE(code), NULL);

	return program >= 0;
}

static bool takes_early_flag(enum bpf_prog_type type)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.prog_flags = BPF_F_EARLY_FILTER,
	};
	int program __close = bpf_prog_load(type, NULL, "GPL", code, ARRAY_SIZE(code), &options);

	return program >= 0;
}

/* A later kernel may give the bit another meaning, but hardly one for filters alone. */
bool kernel_runs_filters_early(void)
{
	return takes_early_flag(BPF_PROG_TYPE_PERF_EVENT) &&
	       !takes_early_flag(BPF_PROG_TYPE_KPROBE);
}

static bool may_call(enum bpf_func_id helper)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_X,
		  .dst_reg = BPF_REG_1,
		  .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = -8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_2, .imm = 8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_3 },
		{ .code = BPF_JMP | BPF_CALL, .imm = helper },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int program __close = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", code,
					    ARRAY_SIZE(code), NULL);

	return program >= 0;
}

/* By its effect, as securityfs is often not mounted. */
static bool is_locked_down(void)
{
	return may_call(BPF_FUNC_probe_read_user) && !may_call(BPF_FUNC_probe_read_kernel);
}

/* If its probes of the kernel run out of descriptors, libbpf takes the features for missing. */
static bool has_few_descriptors(void)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < ENOUGH_DESCRIPTORS;
}

int fail_bpf(const char *action)
{
	const char *way_out;
	int error = errno;

	if (error == EINVAL && is_locked_down())
		return fail(
			"cannot %s: the kernel's lockdown forbids BPF to read kernel memory\n"
			"  boot with lockdown=integrity or none, in place of lockdown=confidentiality",
			action);
	if (error == EPERM || error == EACCES)
		way_out =
			NEEDS_PRIVILEGE ", outside any container or lockdown that forbids tracing";
	else if (error == EMFILE || error == ENFILE || (error == EINVAL && has_few_descriptors()))
		way_out = "raise the limit on open files (ulimit -Hn)";
	else if (error == ENOMEM)
		way_out = "free some memory, or raise the cgroup's limit";
	else
		way_out =
			"perfgate needs Linux 6.1 or later with CONFIG_PERF_EVENTS, CONFIG_BPF_EVENTS and CONFIG_BPF_JIT";
	libbpf_log_print();
	return fail("cannot %s: %s\n  %s", action, strerror(error), way_out);
}

int iterator_open(const struct bpf_program *program, pid_t tid)
{
	union bpf_iter_link_info whose = { .task.tid = tid };
	LIBBPF_OPTS(bpf_link_create_opts, options, .iter_info = &whose,
		    .iter_info_len = sizeof(whose));

	return bpf_link_create(bpf_program__fd(program), 0, BPF_TRACE_ITER, &options);
}

int iterator_run(int link, struct bytes *output)
{
	int iterator __close = bpf_iter_create(link);
	char chunk[16384];
	ssize_t got;

	if (iterator < 0)
		return -1;
	while ((got = read(iterator, chunk, sizeof(chunk)))) {
		if (got > 0)
			bytes_add(output, chunk, got);
		/* The kernel returns EAGAIN after each million objects. */
		else if (errno != EAGAIN)
			return -1;
	}
	return 0;
}

bool version_reads_user_in_interrupts(uint32_t version)
{
	return version >= KERNEL_VERSION(6, 3, 10) ||
	       (version >= KERNEL_VERSION(6, 1, 36) && version < KERNEL_VERSION(6, 2, 0));
}

bool version_traces_exit_with_memory(uint32_t version)
{
	return version >= KERNEL_VERSION(6, 16, 0);
}

uint32_t kernel_version(void)
{
	const struct {
		Elf64_Nhdr header;
		char name[8];
	} wanted = { { sizeof("Linux"), sizeof(uint32_t), 0 }, "Linux" };
	const Elf64_Ehdr *vdso = process_own_vdso();
	const char *note = vdso ? memmem(vdso, vdso->e_shoff, &wanted, sizeof(wanted)) : NULL;
	uint32_t version = 0;

	if (note)
		memcpy(&version, note + sizeof(wanted), sizeof(version));
	return version;
}

uint64_t map_sum_over_cpus(int map, uint32_t index)
{
	uint64_t *values __free = xzalloc(libbpf_num_possible_cpus() * sizeof(*values));
	uint64_t sum = 0;

	bpf_map_lookup_elem(map, &index, values);
	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++)
		sum += values[cpu];
	return sum;
}

int program_run(const struct bpf_program *program, const void *arguments, size_t size)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = size);

	return bpf_prog_test_run_opts(bpf_program__fd(program), &run) ? -1 : (int)run.retval;
}

uint64_t program_missed_runs(int program)
{
	struct bpf_prog_info info = {};
	__u32 size = sizeof(info);

	bpf_obj_get_info_by_fd(program, &info, &size);
	return info.recursion_misses;
}

/* Overflows run with preemption off, so an RCU grace period outlasts them. */
int wait_for_overflows(int word_map)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .inner_map_fd = word_map);
	int outer __close = -1;
	__u32 index = 0;

	if (!syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0))
		return 0;
	/* nohz_full kernels refuse that, but updating a map of maps waits for one too. */
	outer = bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, sizeof(index), sizeof(word_map), 1,
			       &options);
	if (outer < 0 || bpf_map_update_elem(outer, &index, &word_map, BPF_ANY))
		return fail_bpf("wait for the samples under way");
	return 0;
}
