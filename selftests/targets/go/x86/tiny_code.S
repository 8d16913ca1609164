/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of tiny.S. Its tables count code in units of so many bytes. */
	.set UNIT, 1
	.set OUTER_DEPTH, 8

outer:	push %rbp
	mov %rsp, %rbp
	nop
	nop
	nop
	pop %rbp
	ret
	int3
systemstack:
	mov %fs:-8, %rax
	cmp 0xc0(%rbx), %rax
	mov %rbx, %rsp
	call *%rdi
	mov %rax, %rsp
	ret
goexit:	nop
