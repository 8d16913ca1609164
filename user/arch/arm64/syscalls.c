// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <string.h>

#include "arch/arch.h"
#include "util/memory.h"

#define COMPAT_ENTRY "do_el0_svc_compat"

char *arch_syscall_function(const char *call)
{
	if (!strcmp(call, "fadvise64"))
		call = "fadvise64_64";
	if (!strcmp(call, "personality"))
		call = "arm64_personality";
	return xformat("__arm64_sys_%s", syscall_name_in_kernel(call));
}

const char *arch_compat_syscall_function(const struct btf *btf)
{
	return btf && btf__find_by_name_kind(btf, COMPAT_ENTRY, BTF_KIND_FUNC) > 0 ? COMPAT_ENTRY
										   : NULL;
}
