/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of tiny.S. Its tables count code in units of so many bytes. */
	.set UNIT, 4
	.set OUTER_DEPTH, 16

outer:	str x30, [sp, -16]!
	stur x29, [sp, -8]
	sub x29, sp, 8
	nop
	nop
	nop
	ldp x29, x30, [sp, -8]
	add sp, sp, 16
	ret
	udf 0
systemstack:
	ldr x6, [x4, 0xc0]
	cmp x6, x28
	mov sp, x3
	nop
	blr x3
	nop
	nop
	mov sp, x0
	ret
goexit:	nop
