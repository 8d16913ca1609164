/* SPDX-License-Identifier: GPL-2.0-only */
/* For ranges_test.c: the instructions of its functions. */
#define CALL(name) "bl " #name ";"
#define JUMP(name) "b " #name ";"
#define BRANCH(name) "b.ne " #name ";"
#define JUMP_TO_ARGUMENT "br x1;"
#define CALL_THROUGH(variable) "adrp x1, " #variable "; ldr x1, [x1, :lo12:" #variable "]; blr x1;"
#define TAKE_ADDRESS(name) "adrp x0, " #name "; add x0, x0, :lo12:" #name ";"
#define COUNT "add w0, w0, 1;"
#define TRAP "brk 1;"
#define TRAPS ".fill 50, 4, 0xd4200020;"
#define IN_FRAME(body)                                       \
	"str x19, [sp, -16]!; .cfi_def_cfa_offset 16; " body \
	"ldr x19, [sp], 16; .cfi_def_cfa_offset 0; ret"

#define CALL_SIZE 4
#define IS_CALL(bytes) (((bytes)[3] & 0xfc) == 0x94)
