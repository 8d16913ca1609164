/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STRESS_COMPAT_H
#define STRESS_COMPAT_H

/* The descriptors that the 32-bit caller starts with. Only the module has a device. */
enum {
	COMPAT_SOCKET = 100,
	COMPAT_EVENT,
	COMPAT_ARRAY,
	COMPAT_TASK_MAP,
	COMPAT_DEVICE,
};

#endif
