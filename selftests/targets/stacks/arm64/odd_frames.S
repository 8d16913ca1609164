/* SPDX-License-Identifier: GPL-2.0-only */
#include "../../functions.inc"

	.macro push_record
	stp x29, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	.endm

	.macro pop_record
	ldp x29, x30, [sp], 16
	.cfi_restore x29
	.cfi_restore x30
	.cfi_def_cfa sp, 0
	.endm

/* switch_stack(from, to). Its last two words are where to go on, and the link register there. */
	.globl switch_stack
	.type switch_stack, @function
switch_stack:
	stp x30, x30, [sp, -16]!
	.irp pair, "x29, xzr", "x27, x28", "x25, x26", "x23, x24", "x21, x22", "x19, x20"
	stp \pair, [sp, -16]!
	.endr
	mov x2, sp
	str x2, [x0]
	mov sp, x1
	.irp pair, "x19, x20", "x21, x22", "x23, x24", "x25, x26", "x27, x28", "x29, xzr", "x16, x30"
	ldp \pair, [sp], 16
	.endr
	ret x16
	.size switch_stack, . - switch_stack

/* The return address of a coroutine's first function. No call precedes it. */
	.globl start_coroutine
	.fill 6, 4, 0xd503201f
start_coroutine:
	brk 1

/* call_with_frame_in_memory(marker, label): keeps its stack pointer on the stack. */
	begin call_with_frame_in_memory
	push_record
	mov x9, sp
	.cfi_def_cfa_register x9
	sub x10, sp, 208
	and sp, x10, -64
	str x9, [sp, 16]
	/* CFA = *(sp + 16) + 16 */
	.cfi_escape 0x0f, 5, 0x8f, 16, 0x06, 0x23, 16
	mov x2, x0
	mov w0, w1
	blr x2
	ldr x9, [sp, 16]
	mov sp, x9
	.cfi_def_cfa sp, 16
	pop_record
	ret
	end call_with_frame_in_memory

/* A signal's return with no unwind data, as in musl. */
	.globl bare_restorer
	.fill 6, 4, 0xd503201f
bare_restorer:
	mov x8, 139
	svc 0

/* store_at_both_ends(first, last): in its prologue and its epilogue, with clang 14's unwind data. */
	begin store_at_both_ends
	sub sp, sp, 48
	stp x29, x30, [sp, 32]
	add x29, sp, 32
	strb wzr, [x0]
	.cfi_def_cfa x29, 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	ldp x29, x30, [sp, 32]
	strb wzr, [x1]
	add sp, sp, 48
	ret
	end store_at_both_ends

/* store_in_helper(place): keeps its return address in a scratch register, as glibc's setjmp does. */
	begin store_in_helper
	mov x13, x30
	.cfi_register x30, x13
	bl storing_helper
	mov x30, x13
	ret
	end store_in_helper

	begin storing_helper
	strb wzr, [x0]
	ret
	end storing_helper

	begin pushes_first
	push_record
	pop_record
	ret
	end pushes_first

	begin call_above_zero
	push_record
	stp xzr, xzr, [sp, -16]!
	.cfi_adjust_cfa_offset 16
	bl pushes_first
	add sp, sp, 16
	.cfi_adjust_cfa_offset -16
	pop_record
	ret
	end call_above_zero

	.section .rodata
	.balign 8
	.globl switch_stack_words, relay_code, relay_code_end
switch_stack_words:
	.quad 14

/* relay(marker, label), with its frame record at the bottom of its frame. */
relay_code:
	stp x29, x30, [sp, -48]!
	mov x29, sp
	mov x2, x0
	mov w0, w1
	blr x2
	ldp x29, x30, [sp], 48
	ret
relay_code_end:
