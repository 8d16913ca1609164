// SPDX-License-Identifier: GPL-2.0-only
/* Binding, through the patch's ioctl or the module's device. */
#include "stress.h"

const char *module_path;
static int device = -1;

void module_load(void)
{
	int fd = must(open(module_path, O_RDONLY));

	must(syscall(__NR_finit_module, fd, "", 0));
	close(fd);
}

int module_unload(void)
{
	return syscall(__NR_delete_module, "perfgate", O_NONBLOCK) ? -errno : 0;
}

void engine_open(void)
{
	if (module_path)
		device = must(open(PERFGATE_DEVICE, O_RDWR | O_CLOEXEC));
}

void engine_close(void)
{
	must(close(device));
}

/* The descriptor that takes the ioctl. */
int engine_fd(int event_fd)
{
	return module_path ? device : event_fd;
}

/* Returns the gate fd or a negative errno. */
int try_bind(int event_fd, const struct perf_event_sample_gate *arg)
{
	struct perfgate_bind request = { .event_fd = event_fd, .gate = *arg };
	int gate = module_path ? ioctl(device, PERFGATE_IOC_BIND, &request)
			       : ioctl(event_fd, PERF_EVENT_IOC_SET_SAMPLE_GATE, arg);

	return gate < 0 ? -errno : gate;
}

int must_bind(int event_fd, const struct perf_event_sample_gate *arg)
{
	int gate = try_bind(event_fd, arg);

	check(gate >= 0, "cannot bind: %s", strerror(-gate));
	count(BINDS, 1);
	return gate;
}

/* Returns 0 or a negative errno. */
int try_share(int event_fd, int gate)
{
	struct perf_event_sample_gate arg = {
		.map_fd = gate,
		.task_map_fd = -1,
		.flags = PERF_SAMPLE_GATE_SHARE,
	};

	return try_bind(event_fd, &arg);
}

void must_share(int event_fd, int gate)
{
	int result = try_share(event_fd, gate);

	check(!result, "cannot share a gate: %s", strerror(-result));
	count(BINDS, 1);
}

long gate_dropped(int gate)
{
	__u64 dropped;

	must(read(gate, &dropped, sizeof(dropped)));
	return dropped;
}
