/* SPDX-License-Identifier: GPL-2.0-only */
/* Assembly with no sizes and no unwind information, and a table among its code. */
	.text
	.globl untyped, sizeless, table, undecodable, is_intact

untyped:
	push %rbx
	test %rdi, %rdi
	jnz inner_label
	pop %rbx
	ret
inner_label:
	movb $1, (%rdi)
	pop %rbx
	ret

	.type sizeless, @function
sizeless:
	push %rbx
	movb $1, (%rdi)
	pop %rbx
	ret

/* Both bytes decode as returns. */
.Lnameless:
	.byte 0xc3
table:
	.byte 0xc3

	.type undecodable, @function
undecodable:
	.byte 0x06

is_intact:
	xor %eax, %eax
	cmpw $0xc3c3, .Lnameless(%rip)
	sete %al
	ret

	.section .note.GNU-stack, "", @progbits
