// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "arch/arch.h"
#include "util/memory.h"

/* The kernel's own code for "restart the call unless a handler runs". */
#define ERESTARTNOHAND 514
/* The code segment of 64-bit threads. Others number their calls differently. */
#define USER_CS_64 0x33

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

/* The calls that any stop ends with EINTR (see signal(7)), having done nothing. */
static const long interruptible[] = {
	SYS_epoll_wait, SYS_epoll_pwait,  SYS_epoll_pwait2,   SYS_rt_sigtimedwait, SYS_semop,
	SYS_semtimedop, SYS_io_getevents, SYS_io_uring_enter, SYS_accept,	   SYS_accept4,
	SYS_connect,	SYS_read,	  SYS_readv,	      SYS_recvfrom,	   SYS_recvmsg,
	SYS_recvmmsg,	SYS_write,	  SYS_writev,	      SYS_sendto,	   SYS_sendmsg,
	SYS_sendmmsg,	SYS_sendfile,	  SYS_splice,
};

void arch_hide_interruption(pid_t tid)
{
	struct user_regs_struct regs;

	if (ptrace(PTRACE_GETREGS, tid, NULL, &regs) || regs.cs != USER_CS_64 ||
	    (long)regs.rax != -EINTR)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(interruptible); i++)
		if ((long)regs.orig_rax == interruptible[i])
			ptrace(PTRACE_POKEUSER, tid, offsetof(struct user_regs_struct, rax),
			       (long)-ERESTARTNOHAND);
}
