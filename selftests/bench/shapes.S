/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel emulates some first instructions and steps others, so the compiler may not choose. */

.macro function name
	.globl \name
	.type \name, @function
	.balign 16
\name:
	.cfi_startproc
.endm

.macro end name
	ret
	.cfi_endproc
	.size \name, . - \name
.endm

.macro grow bytes, instruction:vararg
	\instruction
	.cfi_adjust_cfa_offset \bytes
.endm

.macro read_ticks
	rdtsc
	shl $32, %rdx
	or %rdx, %rax
.endm

	.text
function with_push
	grow 8, push %rbp
	grow -8, pop %rbp
end with_push

function with_endbr64
	endbr64
	grow 8, push %rbp
	grow -8, pop %rbp
end with_endbr64

function with_sub
	grow 8, sub $8, %rsp
	grow -8, add $8, %rsp
end with_sub

/*
 * work(ticks) spins, and makes no system call. Its body leaves out the instruction after the
 * probed one, where an interrupt lands if it was held off during the trap.
 */
function work
	grow 8, push %rbp
	nop
.Lbody:
	read_ticks
	add %rax, %rdi
1:	read_ticks
	cmp %rdi, %rax
	jb 1b
.Lbody_end:
	grow -8, pop %rbp
end work

	.section .rodata
	.globl work_body
	.balign 8
work_body:
	.quad .Lbody, .Lbody_end

	.section .note.GNU-stack, "", @progbits
