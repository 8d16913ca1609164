// SPDX-License-Identifier: GPL-2.0-only
/* bind WORD THREADS [PROGRAM...]: gate an event of our own by what bpftool has pinned. */
#include <bpf/bpf.h>
#include <err.h>
#include <fcntl.h>
#include <perfgate_abi.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096L

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

int main(int argc, char **argv)
{
	struct perf_event_attr faults = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(faults) };
	char *fresh = mmap(NULL, 100 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct perfgate_bind bind = {};
	__u64 raised, dropped;
	int gate, ends[2];

	if (argc < 3)
		errx(2, "usage: bind WORD THREADS [PROGRAM...]");
	faults.config = PERF_COUNT_SW_PAGE_FAULTS;
	faults.sample_period = 1;
	faults.disabled = 1;
	bind.event_fd = (int)must(syscall(SYS_perf_event_open, &faults, 0, -1, -1, 0), "event");
	bind.gate.map_fd = (int)must(bpf_obj_get(argv[1]), argv[1]);
	bind.gate.task_map_fd = (int)must(bpf_obj_get(argv[2]), argv[2]);
	gate = ioctl(bind.event_fd, PERF_EVENT_IOC_SET_SAMPLE_GATE, &bind.gate);
	if (gate < 0)
		gate = ioctl(open(PERFGATE_DEVICE, O_RDONLY), PERFGATE_IOC_BIND, &bind);
	must(gate, "neither the series nor the module binds the event");
	for (int i = 3; i < argc; i++)
		must(bpf_raw_tracepoint_open(NULL, bpf_obj_get(argv[i])), argv[i]);
	must(pipe(ends), "pipe");

	/* 10 page faults inside write(2), and 90 outside. */
	ioctl(bind.event_fd, PERF_EVENT_IOC_ENABLE, 0);
	for (long i = 0; i < 10; i++)
		must(write(ends[1], fresh + i * PAGE, 1), "write");
	for (long i = 10; i < 100; i++)
		fresh[i * PAGE] = 1;
	ioctl(bind.event_fd, PERF_EVENT_IOC_DISABLE, 0);

	must(read(bind.event_fd, &raised, sizeof(raised)), "read the event");
	must(read(gate, &dropped, sizeof(dropped)), "read the gate");
	printf("%llu passed, %llu dropped\n", raised - dropped, dropped);
	return 0;
}
