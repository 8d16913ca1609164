/* SPDX-License-Identifier: GPL-2.0-only */
/* A program of COUNT functions from big::f100000::run() on, each about SIZE bytes long. */
	.macro function n
	.type _ZN3big7f\n\()3runEv, @function
_ZN3big7f\n\()3runEv:
	.cfi_startproc
	inc %edi
	.fill SIZE / 4, 4, 0x01c78348	/* add $1, %rdi */
	ret
	.cfi_endproc
	.size _ZN3big7f\n\()3runEv, . - _ZN3big7f\n\()3runEv
	.endm

	.text
	.altmacro
	.set n, 100000
	.rept COUNT
	function %n
	.set n, n + 1
	.endr

/* Its callers must be searched for, which reads all the code. */
	.type leaper, @function
leaper:
	jmp *%rsi
	.size leaper, . - leaper

	.globl main
	.type main, @function
main:
	lea _ZN3big7f1000003runEv(%rip), %rsi
	call leaper
	xor %eax, %eax
	ret
	.size main, . - main

	.section .note.GNU-stack, "", @progbits
