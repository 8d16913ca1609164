/* SPDX-License-Identifier: GPL-2.0-only */
/* Where V8's code for x86-64 has no frame of its own. */
#ifndef PERFGATE_BPF_ARCH_X86_ARCH_JIT_H
#define PERFGATE_BPF_ARCH_X86_ARCH_JIT_H

#include "../../maps.h"
#include "arch_walk.h"

/* An optimised function may check that it is still valid before it builds its frame. */
#define MAX_BYTES_BEFORE_PROLOGUE 28
#define MAX_V8_FRAME_TYPE 255

/* The address that code without a frame would return to, or 0 if it follows no call. */
static __always_inline __u64 find_return_address(__u64 sp)
{
	__u64 address, code;

	if (bpf_probe_read_user(&address, sizeof(address), (void *)sp) ||
	    bpf_probe_read_user(&code, sizeof(code), (void *)address - sizeof(code)))
		return 0;
	return ends_with_call(code) ? address : 0;
}

/* A stub's frame has its type where a JavaScript function's has a pointer. */
static __always_inline bool is_v8_stub_frame(__u64 fp)
{
	__u64 word;

	return bpf_probe_read_user(&word, sizeof(word), (void *)fp - sizeof(word)) ||
	       word <= MAX_V8_FRAME_TYPE;
}

/* Is @ip before a function's prologue, or after its epilogue? */
static __always_inline bool is_outside_v8_frame(__u64 ip)
{
	__u64 words[MAX_BYTES_BEFORE_PROLOGUE / 8 + 2], code;

	if (bpf_probe_read_user(words, sizeof(words), (void *)ip))
		return false;
	code = words[0];
	/* cmp $N,%rcx; jg; ret $M, which drops the arguments: from each of the three on. */
	if (code_is(code, 3, 0xf98348) && code_is(code >> 32, 1, 0x7f))
		code >>= 32;
	if (code_is(code, 2, 0x037f))
		code >>= 16;
	if (code_is(code, 1, 0xc2))
		return true;
#pragma unroll
	for (int at = 1; at <= MAX_BYTES_BEFORE_PROLOGUE; at++) {
		code = words[at / 8] >> at % 8 * 8;
		if (at % 8)
			code |= words[at / 8 + 1] << (64 - at % 8 * 8);
		/* push %rbp; mov %rsp,%rbp */
		if (code_is(code, 4, 0xe5894855))
			return true;
	}
	return false;
}

#endif
