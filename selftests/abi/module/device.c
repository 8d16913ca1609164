// SPDX-License-Identifier: GPL-2.0-only
/* /dev/perfgate: who may open it, and which events they can name. */
#include <linux/capability.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "sample_gate.h"

TEST_F(gate, ebadf_event_not_open)
{
	struct event event = event_open(breakpoint_attr());

	EXPECT_EQ(-EBADF, gate_bind(-1, &self->maps.arg));
	EXPECT_EQ(-EBADF, gate_bind(999, &self->maps.arg));
	/* The mapping keeps the event alive, but does not name it. */
	close(event.fd);
	EXPECT_EQ(-EBADF, gate_bind(event.fd, &self->maps.arg));
	EXPECT_EQ(3, samples_of(&event, 3));
}

static int file_named_like_an_event(void)
{
	char name[] = "/dev/shm/perfgate-XXXXXX";
	int dir, file;

	must(mkdtemp(name) ? 0 : -1);
	dir = must(open(name, O_RDONLY));
	file = must(openat(dir, "[perf_event]", O_CREAT | O_RDWR, 0600));
	must(unlinkat(dir, "[perf_event]", 0));
	must(rmdir(name));
	close(dir);
	return file;
}

TEST_F(gate, ebadfd_not_an_event)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);

	EXPECT_EQ(-EBADFD, gate_bind(gate, &self->maps.arg));
	EXPECT_EQ(-EBADFD, gate_bind(module_device, &self->maps.arg));
	EXPECT_EQ(-EBADFD, gate_bind(self->maps.arg.map_fd, &self->maps.arg));
	EXPECT_EQ(-EBADFD, gate_bind(must(eventfd(0, 0)), &self->maps.arg));
	EXPECT_EQ(-EBADFD, gate_bind(file_named_like_an_event(), &self->maps.arg));
}

TEST_F(gate, event_of_another_process_needs_its_descriptor)
{
	struct event event = event_open(breakpoint_attr());
	pid_t holder = must(fork());
	int pidfd, copy;

	if (!holder) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		pause();
		abort();
	}
	pidfd = must(syscall(__NR_pidfd_open, holder, 0));
	close(event.fd);
	EXPECT_EQ(-EBADF, gate_bind(event.fd, &self->maps.arg));
	EXPECT_EQ(3, samples_of(&event, 3));

	copy = must(syscall(__NR_pidfd_getfd, pidfd, event.fd, 0));
	EXPECT_GE(gate_bind(copy, &self->maps.arg), 0);
	EXPECT_EQ(0, samples_of(&event, 3));
	must(kill(holder, SIGKILL));
	reap(holder);
}

/* Open the device with only these effective capabilities. Returns 0 or a negative errno. */
static int open_with(__u64 capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	must(syscall(__NR_capget, &header, sets));
	sets[0].effective = sets[0].permitted & capabilities;
	sets[1].effective = sets[1].permitted & (capabilities >> 32);
	must(syscall(__NR_capset, &header, sets));
	return open(PERFGATE_DEVICE, O_RDONLY) < 0 ? -errno : 0;
}

TEST_F(gate, opening_needs_cap_perfmon)
{
	EXPECT_EQ(-EPERM, open_with(~(1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN)));
	EXPECT_EQ(0, open_with(1ULL << CAP_PERFMON));
	EXPECT_EQ(0, open_with(1ULL << CAP_SYS_ADMIN));
}

TEST_F(gate, enotty_other_ioctl)
{
	EXPECT_EQ(-1, ioctl(module_device, PERF_EVENT_IOC_SET_SAMPLE_GATE, &self->maps.arg));
	EXPECT_EQ(ENOTTY, errno);
}

TEST_F(gate, outlives_the_device_descriptor)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);

	must(close(module_device));
	EXPECT_EQ(0, samples_of(&event, 3));
	EXPECT_EQ(3, dropped(gate));
}

TEST_HARNESS_MAIN
