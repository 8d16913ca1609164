/* SPDX-License-Identifier: GPL-2.0-only */
/* Assembly with no sizes and no unwind information, and a table among its code. */
	.text
	.globl untyped, sizeless, table, undecodable, is_intact

untyped:
	str x19, [sp, -16]!
	cbnz x0, inner_label
	ldr x19, [sp], 16
	ret
inner_label:
	strb wzr, [x0]
	ldr x19, [sp], 16
	ret

	.type sizeless, %function
sizeless:
	str x19, [sp, -16]!
	strb wzr, [x0]
	ldr x19, [sp], 16
	ret

/* Both words decode as returns. */
.Lnameless:
	.word 0xd65f03c0
table:
	.word 0xd65f03c0

	.type undecodable, %function
undecodable:
	.word 0x02000000

is_intact:
	adr x1, .Lnameless
	ldp w1, w2, [x1]
	mov w3, 0x03c0
	movk w3, 0xd65f, lsl 16
	cmp w1, w3
	ccmp w2, w3, 0, eq
	cset w0, eq
	ret

	.section .note.GNU-stack, "", %progbits
