/* SPDX-License-Identifier: GPL-2.0-only */
/* What the self-test records: the same work in turn outside one function and inside it. */
#ifndef PERFGATE_DOCTOR_WORKLOAD_H
#define PERFGATE_DOCTOR_WORKLOAD_H

#include <stdint.h>

/* The linker marks the bounds of each spin's section, even in a program that is then stripped. */
extern const char spin_inside_start[] __asm__("__start_self_test_inside");
extern const char spin_inside_end[] __asm__("__stop_self_test_inside");
extern const char spin_outside_start[] __asm__("__start_self_test_outside");
extern const char spin_outside_end[] __asm__("__stop_self_test_outside");

enum workload_place {
	PLACE_INSIDE,
	PLACE_OUTSIDE,
	/* Near the function's entry or return, or in the kernel: either verdict may be right. */
	PLACE_UNCLEAR,
	NR_PLACES,
};

/* The samples that the gate dropped during each half of the work. */
struct workload_drops {
	uint64_t inside, outside;
};

/* Where the function to gate is in TRIAL_FILE. */
uintptr_t workload_function_address(void);
/* Work in the calling thread, which the live gate @name records. On failure the user has been told why. */
int workload_run(const char *name, struct workload_drops *drops);
/* Where this process was, if it was sampled at @address. */
enum workload_place workload_place_of(uintptr_t address);

#endif
