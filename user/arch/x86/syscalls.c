// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>

#include "arch/arch.h"
#include "util/memory.h"

char *arch_syscall_function(const char *call)
{
	return xformat("__x64_sys_%s", syscall_name_in_kernel(call));
}

const char *arch_compat_syscall_function(const struct btf *btf)
{
	if (btf && btf__find_by_name_kind(btf, "__ia32_compat_sys_execve", BTF_KIND_FUNC) > 0)
		return "ia32_sys_call";
	return NULL;
}
