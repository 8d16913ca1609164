// SPDX-License-Identifier: GPL-2.0-only
/* without FEATURE COMMAND...: run COMMAND as on a kernel that lacks FEATURE. */
#include <err.h>
#include <errno.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NR offsetof(struct seccomp_data, nr)
#define ARG(n) offsetof(struct seccomp_data, args[n])

/* A call of nr fails with error if the word at offset in its seccomp_data equals value. */
static const struct feature {
	const char *name;
	unsigned int nr, offset, value, error;
} features[] = {
	{ "bpf", SYS_bpf, NR, SYS_bpf, ENOSYS },
	{ "perf_event_open", SYS_perf_event_open, NR, SYS_perf_event_open, ENOSYS },
	{ "pidfd_getfd", SYS_pidfd_getfd, NR, SYS_pidfd_getfd, ENOSYS },
	{ "programs", SYS_bpf, ARG(0), BPF_PROG_LOAD, EINVAL },
	{ "tracepoints", SYS_bpf, ARG(0), BPF_RAW_TRACEPOINT_OPEN, EOPNOTSUPP },
	{ "series", SYS_ioctl, ARG(1), _IOW('$', 64, __u32[4]), ENOTTY },
	{ NULL, 0, 0, 0, 0 },
};

static void take_away(const struct feature *feature)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, NR),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, feature->nr, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, feature->offset),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, feature->value, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | feature->error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { .len = sizeof(code) / sizeof(*code), .filter = code };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		err(1, "seccomp");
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
