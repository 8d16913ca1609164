/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening the code that a recorded process has mapped. */
#ifndef PERFGATE_UNWIND_MAPPED_FILES_H
#define PERFGATE_UNWIND_MAPPED_FILES_H

#include "bpf/shared/unwind.h"
#include "elf/image.h"

enum mapped_file_problem {
	/* The mapping or its process is no more. */
	MAPPED_FILE_GONE,
	MAPPED_FILE_NOT_ELF,
	MAPPED_FILE_UNREADABLE,
};

/* Whatever is mapped at the request's addresses by now; or NULL, with *@problem set. */
struct image *mapped_file_open(const struct unwind_request *request,
			       enum mapped_file_problem *problem);

/* Our own, which is that of every 64-bit process. NULL if the kernel has none. */
struct image *mapped_vdso_open(void);

#endif
