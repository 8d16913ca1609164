/* SPDX-License-Identifier: GPL-2.0-only */
#include "../../functions.inc"

	begin work
#if VERSION == 1
	mov x0, 1
#else
	mov x0, 0; add x0, x0, 2
#endif
	ret
	end work
