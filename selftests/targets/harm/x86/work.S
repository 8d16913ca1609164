/* SPDX-License-Identifier: GPL-2.0-only */
#include "../../functions.inc"

	begin work
#if VERSION == 1
	push %rbx; mov $1, %eax; pop %rbx
#else
	movabs $2, %rax
#endif
	ret
	end work
