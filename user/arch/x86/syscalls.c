// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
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

char *arch_syscall_function(const char *call)
{
	/* In the kernel, the plain names belong to older versions of these calls. */
	static const char *const renamed[][2] = {
		{ "stat", "newstat" },	 { "fstat", "newfstat" },      { "lstat", "newlstat" },
		{ "uname", "newuname" }, { "sendfile", "sendfile64" }, { "umount2", "umount" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(call, renamed[i][0]))
			call = renamed[i][1];
	return xformat("__x64_sys_%s", call);
}

const char *arch_compat_syscall_function(const struct btf *btf)
{
	if (btf && btf__find_by_name_kind(btf, "__ia32_compat_sys_execve", BTF_KIND_FUNC) > 0)
		return "ia32_sys_call";
	return NULL;
}
