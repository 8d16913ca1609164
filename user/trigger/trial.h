/* SPDX-License-Identifier: GPL-2.0-only */
/* What perfgate doctor runs under each kind of trigger, to see a window open and close. */
#ifndef PERFGATE_TRIGGER_TRIAL_H
#define PERFGATE_TRIGGER_TRIAL_H

#include <stdint.h>

#define TRIAL_FILE "/proc/self/exe"
/* One that little else makes. */
#define TRIAL_SYSCALL "getsid"

/* Take a page fault. */
void trial_fault(void);
/* Make that system call and take such a fault, between perfgate_begin() and perfgate_end(). */
void trial_workload(void);
/* Where the function that does so is in TRIAL_FILE, which may be stripped. */
uintptr_t trial_workload_address(void);
/* The same for any @address in the running program. */
uintptr_t trial_file_address(uintptr_t address);

#endif
