// SPDX-License-Identifier: GPL-2.0-only
/* without FEATURE COMMAND...: run COMMAND as on a kernel that lacks FEATURE. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NR offsetof(struct seccomp_data, nr)
#define ARG(n) offsetof(struct seccomp_data, args[n])
/* In place of an error: a filter cannot read the program's type, so a process decides. */
#define ASK (-1U)

/* A call of nr fails with error if the word at offset in its seccomp_data equals value. */
static const struct feature {
	const char *name;
	unsigned int nr, offset, value, error;
} features[] = {
	{ "bpf", SYS_bpf, NR, SYS_bpf, ENOSYS },
	{ "perf_event_open", SYS_perf_event_open, NR, SYS_perf_event_open, ENOSYS },
	{ "pidfd_getfd", SYS_pidfd_getfd, NR, SYS_pidfd_getfd, ENOSYS },
	{ "programs", SYS_bpf, ARG(0), BPF_PROG_LOAD, EINVAL },
	{ "fentry", SYS_bpf, ARG(0), BPF_PROG_LOAD, ASK },
	{ "tracepoints", SYS_bpf, ARG(0), BPF_RAW_TRACEPOINT_OPEN, EOPNOTSUPP },
	{ "series", SYS_ioctl, ARG(1), _IOW('$', 64, __u32[4]), ENOTTY },
	/* An overflow filter is accepted, and never runs. */
	{ "filtering", SYS_ioctl, ARG(1), PERF_EVENT_IOC_SET_BPF, 0 },
	{ NULL, 0, 0, 0, 0 },
};

static bool loads_trampoline(const struct seccomp_notif *call)
{
	off_t at = (off_t)(call->data.args[1] + offsetof(union bpf_attr, expected_attach_type));
	char path[32];
	__u32 type;
	int memory;

	snprintf(path, sizeof(path), "/proc/%u/mem", call->pid);
	memory = open(path, O_RDONLY);
	if (pread(memory, &type, sizeof(type), at) != sizeof(type))
		err(1, "%s", path);
	close(memory);
	return type == BPF_TRACE_FENTRY || type == BPF_TRACE_FEXIT;
}

static _Noreturn void refuse_trampolines(int listener)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;) {
		struct seccomp_notif call = {};
		struct seccomp_notif_resp reply = {};

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
			continue;
		reply.id = call.id;
		if (loads_trampoline(&call))
			reply.error = -EINVAL;
		else
			reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
	}
}

static void take_away(const struct feature *feature)
{
	bool asks = feature->error == ASK;
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, NR),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, feature->nr, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, feature->offset),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, feature->value, 0, 1),
		BPF_STMT(BPF_RET | BPF_K,
			 asks ? SECCOMP_RET_USER_NOTIF : SECCOMP_RET_ERRNO | feature->error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { .len = sizeof(code) / sizeof(*code), .filter = code };
	long listener = -1;

	if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				   asks ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0, &filter);
	if (listener < 0)
		err(1, "seccomp");
	if (asks && !fork())
		refuse_trampolines((int)listener);
}

int main(int argc, char **argv)
{
	for (const struct feature *feature = features; argc > 2 && feature->name; feature++) {
		if (strcmp(feature->name, argv[1]) != 0)
			continue;
		take_away(feature);
		execvp(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}
	errx(1, "usage: without FEATURE COMMAND...");
}
