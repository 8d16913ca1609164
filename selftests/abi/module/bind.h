/* SPDX-License-Identifier: GPL-2.0-only */
/* Given with -include, this makes the series' tests bind through perfgate.ko. */
#ifndef PERFGATE_TEST_BIND_H
#define PERFGATE_TEST_BIND_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perfgate_abi.h"

#define sample_gate_ioctl module_bind

/* The fixture's trial binding opens it, so that a test's own bindings take no extra descriptor. */
static int module_device = -1;

/* The kernel reads the eight bytes of the mask before it refuses the operation. */
static inline bool readable(const void *word)
{
	return word && syscall(__NR_rt_sigprocmask, -1, word, NULL, 8) && errno == EINVAL;
}

static inline int module_bind(int event_fd, const struct perf_event_sample_gate *arg)
{
	struct perfgate_bind request = { .event_fd = event_fd };

	if (module_device < 0)
		module_device = open(PERFGATE_DEVICE, O_RDONLY | O_CLOEXEC);
	if (module_device < 0) {
		if (errno == ENOENT)
			errno = ENOTTY;
		return -1;
	}

	/* Let the module meet a bad pointer itself. */
	if (!readable(arg) || !readable(&arg->task_map_fd))
		return ioctl(module_device, PERFGATE_IOC_BIND,
			     (unsigned long)arg - offsetof(struct perfgate_bind, gate));

	request.gate = *arg;
	return ioctl(module_device, PERFGATE_IOC_BIND, &request);
}

#endif
