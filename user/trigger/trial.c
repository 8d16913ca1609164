// SPDX-License-Identifier: GPL-2.0-only
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "include/perfgate.h"
#include "trigger/trial.h"
#include "util/memory.h"

void trial_fault(void)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return;
	*page = 1;
	munmap(page, 1);
}

static __attribute__((noinline)) void workload(void)
{
	perfgate_begin();
	getsid(0);
	trial_fault();
	perfgate_end();
}

void trial_workload(void)
{
	void (*call)(void) = workload;

	/* Hide the callee, or the compiler might call a clone that has no probe. */
	__asm__("" : "+r"(call));
	call();
}

/* The first object is the program. */
static int note_load_bias(struct dl_phdr_info *object, size_t size __maybe_unused, void *bias)
{
	*(uintptr_t *)bias = object->dlpi_addr;
	return 1;
}

uintptr_t trial_file_address(uintptr_t address)
{
	uintptr_t bias = 0;

	dl_iterate_phdr(note_load_bias, &bias);
	return address - bias;
}

uintptr_t trial_workload_address(void)
{
	return trial_file_address((uintptr_t)workload);
}
