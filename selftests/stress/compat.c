// SPDX-License-Identifier: GPL-2.0-only
/* A 32-bit program that binds, and reports its gate's count. It needs no 32-bit libc. */
#include <asm/unistd.h>
#include <linux/errno.h>

#include "compat.h"
#include "kernel/include/perfgate_abi.h"

static long call(long number, long a, long b, long c)
{
	asm volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
	return number;
}

static long bind_gate(const struct perfgate_bind *request)
{
	long gate = call(__NR_ioctl, COMPAT_DEVICE, PERFGATE_IOC_BIND, (long)request);

	if (gate != -EBADF)
		return gate;
	return call(__NR_ioctl, COMPAT_EVENT, PERF_EVENT_IOC_SET_SAMPLE_GATE,
		    request ? (long)&request->gate : 0);
}

static int run(void)
{
	/* On the stack, whose addresses have the top bit set. */
	struct perfgate_bind request = {
		.event_fd = COMPAT_EVENT,
		.gate = { .map_fd = COMPAT_ARRAY, .task_map_fd = COMPAT_TASK_MAP },
	};
	__u64 dropped = -1;
	long gate;
	char go;

	if (bind_gate(0) != -EFAULT)
		return 1;

	gate = bind_gate(&request);
	call(__NR_write, COMPAT_SOCKET, (long)&gate, sizeof(gate));
	call(__NR_read, COMPAT_SOCKET, (long)&go, sizeof(go));
	call(__NR_read, gate, (long)&dropped, sizeof(dropped));
	call(__NR_write, COMPAT_SOCKET, (long)&dropped, sizeof(dropped));
	return bind_gate(&request) != -EEXIST;
}

void start(void)
{
	call(__NR_exit, run(), 0, 0);
}
