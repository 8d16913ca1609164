/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs count, for the account at the end of a recording. */
#ifndef PERFGATE_BPF_SHARED_COUNTERS_H
#define PERFGATE_BPF_SHARED_COUNTERS_H

/* What a search of the whole list adds to COUNT_SEARCHED. */
#define WHOLE_SEARCH 1024

enum counter {
	/* Windows: opened, closed at their proper end, and closed without reaching it. */
	COUNT_OPENED,
	COUNT_CLOSED,
	COUNT_ABANDONED,
	/* Windows abandoned because their call turned out to have ended unseen. */
	COUNT_OVERRUN,
	/* Windows closed early at a tail call, because no probe would have seen the return. */
	COUNT_CUT_SHORT,
	/* Switches of fiber inside a gated function. */
	COUNT_FIBER_SWITCHES,
	/* Times that the kernel could not allocate a thread's state. */
	COUNT_UNTRACKED,
	/* System calls of 32-bit code, which open no window. */
	COUNT_COMPAT_SYSCALLS,
	/* Samples that the bpf engine dropped. */
	COUNT_FILTER_DROPPED,
	/* Windows abandoned because their --from came again before their --to. */
	COUNT_RESTARTED,
	/* The same for one value of --key; and values that found no room for a window. */
	COUNT_KEYS_REUSED,
	COUNT_KEYS_REFUSED,
	/* Labels whose memory could not be read. */
	COUNT_UNREADABLE_LABELS,
	/* Windows among which --typical has chosen. */
	COUNT_TYPICAL_CANDIDATES,
	/* Times that an --if did not hold. */
	COUNT_FAILED_CONDITIONS,
	/* Values of --if and of --key that could not be read. */
	COUNT_UNREADABLE_CONDITIONS,
	COUNT_UNREADABLE_KEYS,
	/* Calls of perfgate_begin() or perfgate_end() dropped after too many lost races. */
	COUNT_APP_CONTENDED,
	/* Slow windows that were not reported because the ring buffer was full. */
	COUNT_RECORDS_LOST,
	/* Samples in a call that --under could not time, as its probe had not seen it begin. */
	COUNT_UNTIMED_SAMPLES,
	/* Hits of probes on user code, by whether the instruction took a single step. */
	COUNT_EMULATED_HITS,
	COUNT_STEPPED_HITS,
	/* Those on a return that was left to the kernel, which may or may not emulate it. */
	COUNT_RETURN_HITS,
	/* The same, in the same order, in tasks that are not recorded, which those leave out. */
	COUNT_BYSTANDER_EMULATED_HITS,
	COUNT_BYSTANDER_STEPPED_HITS,
	COUNT_BYSTANDER_RETURN_HITS,
	/* How much of the list of probed tasks the target's hits have searched; see WHOLE_SEARCH. */
	COUNT_SEARCHED,
	/* Context switches that inherited probes have made dearer. */
	COUNT_SLOWED_SWITCHES,
	/* The time that the target has spent on a CPU, and waiting for one. */
	COUNT_RAN_NS,
	COUNT_WAITED_NS,
	/* Threads and processes that recorded tasks have started. */
	COUNT_BIRTHS,
	/* Execs of a setuid, setgid or unreadable file that left a recorded task with no event. */
	COUNT_PRIVILEGED_EXECS,
	/* Recorded processes that died of SIGTRAP. */
	COUNT_TRAP_DEATHS,
	NR_COUNTERS,
};

#endif
