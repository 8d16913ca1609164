/* SPDX-License-Identifier: GPL-2.0-only */
/* For ranges_test.c: the instructions of its functions. */
#define CALL(name) "call " #name ";"
#define JUMP(name) "jmp " #name ";"
#define BRANCH(name) "jne " #name ";"
#define JUMP_TO_ARGUMENT "jmp *%rsi;"
#define CALL_THROUGH(variable) "call *" #variable "(%rip);"
#define TAKE_ADDRESS(name) "lea " #name "(%rip), %rax;"
#define COUNT "inc %edi;"
#define TRAP "ud2;"
#define TRAPS ".fill 200, 1, 0xcc;"
#define IN_FRAME(body) \
	"push %rbx; .cfi_def_cfa_offset 16; " body "pop %rbx; .cfi_def_cfa_offset 8; ret"

#define CALL_SIZE 5
#define IS_CALL(bytes) ((bytes)[0] == 0xe8)
