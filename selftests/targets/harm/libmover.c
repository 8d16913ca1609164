// SPDX-License-Identifier: GPL-2.0-only
/* Preloaded, it replaces the code of the program "app" with a copy. */
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

static void move(void *code, size_t size)
{
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);

	if (copy == MAP_FAILED)
		abort();
	memcpy(copy, code, size);
	if (mmap(code, size, PROT_READ | PROT_WRITE, ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		abort();
	madvise(code, size, MADV_HUGEPAGE);
	memcpy(code, copy, size);
	mprotect(code, size, PROT_READ | PROT_EXEC);
}

/* The program comes first. */
static int visit(struct dl_phdr_info *file, __attribute__((unused)) size_t size,
		 __attribute__((unused)) void *context)
{
	for (int i = 0; i < file->dlpi_phnum; i++)
		if (file->dlpi_phdr[i].p_type == PT_LOAD && (file->dlpi_phdr[i].p_flags & PF_X))
			move((void *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr),
			     file->dlpi_phdr[i].p_memsz);
	return 1;
}

static __attribute__((constructor)) void start(void)
{
	if (!strcmp(program_invocation_short_name, "app"))
		dl_iterate_phdr(visit, NULL);
}
