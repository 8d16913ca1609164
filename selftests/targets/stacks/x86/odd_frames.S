/* SPDX-License-Identifier: GPL-2.0-only */
	.text

/* switch_stack(from, to) */
	.globl switch_stack
	.type switch_stack, @function
switch_stack:
	.irp reg, rbp, rbx, r12, r13, r14, r15
	push %\reg
	.endr
	mov %rsp, (%rdi)
	mov %rsi, %rsp
	.irp reg, r15, r14, r13, r12, rbx, rbp
	pop %\reg
	.endr
	ret
	.size switch_stack, . - switch_stack

/* The return address of a coroutine's first function. No call precedes it. */
	.globl start_coroutine
	.fill 24, 1, 0x90
start_coroutine:
	ud2

/* call_with_frame_in_memory(marker, label): keeps its stack pointer on the stack, as OpenSSL does. */
	.globl call_with_frame_in_memory
	.type call_with_frame_in_memory, @function
call_with_frame_in_memory:
	.cfi_startproc
	mov %rsp, %rax
	.cfi_def_cfa_register %rax
	sub $200, %rsp
	and $-64, %rsp
	mov %rax, 16(%rsp)
	/* CFA = *(rsp + 16) + 8 */
	.cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8
	mov %rdi, %rax
	mov %esi, %edi
	call *%rax
	mov 16(%rsp), %rsp
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size call_with_frame_in_memory, . - call_with_frame_in_memory

/* A signal's return with no unwind data, as in libcs other than glibc. */
	.globl bare_restorer
	.fill 24, 1, 0x90
bare_restorer:
	mov $15, %eax
	syscall

/* store_at_both_ends(first, last): in its prologue and its epilogue. */
	.globl store_at_both_ends
	.type store_at_both_ends, @function
store_at_both_ends:
	.cfi_startproc
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbp, -16
	movb $1, (%rdi)
	pop %rbp
	.cfi_adjust_cfa_offset -8
	movb $1, (%rsi)
	ret
	.cfi_endproc
	.size store_at_both_ends, . - store_at_both_ends

/* store_in_helper(place): in a function that it calls with no frame of its own. */
	.globl store_in_helper
	.type store_in_helper, @function
store_in_helper:
	.cfi_startproc
	call 1f
	ret
1:	movb $1, (%rdi)
	ret
	.cfi_endproc
	.size store_in_helper, . - store_in_helper

/* Called with 0 above its return address, which is what a walk finds if it takes the push as done. */
	.type pushes_first, @function
pushes_first:
	.cfi_startproc
	push %rbx
	.cfi_adjust_cfa_offset 8
	pop %rbx
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
	.size pushes_first, . - pushes_first

	.globl call_above_zero
	.type call_above_zero, @function
call_above_zero:
	.cfi_startproc
	push $0
	.cfi_adjust_cfa_offset 8
	call pushes_first
	pop %rax
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
	.size call_above_zero, . - call_above_zero

	.section .rodata
	.balign 8
	.globl switch_stack_words, relay_code, relay_code_end
switch_stack_words:
	.quad 8

/* relay(marker, label) */
relay_code:
	push %rbp
	mov %rsp, %rbp
	mov %rdi, %rax
	mov %esi, %edi
	push %rbx
	push %rbx
	call *%rax
	leave
	ret
relay_code_end:

	.section .note.GNU-stack, "", @progbits
