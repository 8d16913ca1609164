// SPDX-License-Identifier: GPL-2.0-only
/* What system calls are named on any architecture. */
#include <asm/unistd.h>
#include <string.h>

#include "arch/arch.h"
#include "util/memory.h"

const char *arch_syscall_name(int nr)
{
	static const char *const names[] = {
#include "syscall_names.h"
	};

	return nr >= 0 && (size_t)nr < ARRAY_SIZE(names) ? names[nr] : NULL;
}

const char *syscall_name_in_kernel(const char *call)
{
	/* In the kernel, the plain names belong to older versions of these calls. */
	static const char *const renamed[][2] = {
		{ "stat", "newstat" },	 { "fstat", "newfstat" },      { "lstat", "newlstat" },
		{ "uname", "newuname" }, { "sendfile", "sendfile64" }, { "umount2", "umount" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(call, renamed[i][0]))
			return renamed[i][1];
	return call;
}
