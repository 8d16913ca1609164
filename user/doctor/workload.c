// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "doctor/workload.h"
#include "gating/name.h"
#include "trigger/trial.h"
#include "util/deadline.h"
#include "util/process.h"

#define SPIN_NS (10 * NS_PER_MS)
#define TIMED_TURNS 200000
/* It goes on past the least number of rounds until the gate has dropped enough to judge by. */
#define LEAST_ROUNDS 20
#define MOST_ROUNDS 80
#define ENOUGH_DROPS 400

struct workload {
	const char *gate;
	uint64_t turns;
};

static __attribute__((noinline, section("self_test_inside"))) void spin_inside(uint64_t turns)
{
	while (turns--)
		__asm__ volatile("");
}

static __attribute__((noinline, section("self_test_outside"))) void spin_outside(uint64_t turns)
{
	while (turns--)
		__asm__ volatile("");
}

enum workload_place workload_place_of(uintptr_t address)
{
	if (address >= (uintptr_t)spin_inside_start && address < (uintptr_t)spin_inside_end)
		return PLACE_INSIDE;
	if (address >= (uintptr_t)spin_outside_start && address < (uintptr_t)spin_outside_end)
		return PLACE_OUTSIDE;
	return PLACE_UNCLEAR;
}

/* Returns -1 if the gate does not answer. */
static int64_t dropped_so_far(const struct workload *workload)
{
	json_auto_t *status = gate_name_request(workload->gate, "status");

	return status ? json_integer_value(
				json_object_get(json_object_get(status, "samples"), "dropped"))
		      : -1;
}

/*
 * Add to *@drops what the gate drops during @spin. The thread sleeps for each answer, so no
 * interrupt can skid from the spin to the other side of the gated function's entry or return.
 */
static int spin_and_count(const struct workload *workload, void (*spin)(uint64_t), uint64_t *drops)
{
	int64_t before = dropped_so_far(workload), after;

	if (before < 0)
		return -1;
	spin(workload->turns);
	after = dropped_so_far(workload);
	if (after < 0)
		return -1;
	*drops += after - before;
	return 0;
}

static __attribute__((noinline)) int gated_function(const struct workload *workload,
						    uint64_t *drops)
{
	int error = spin_and_count(workload, spin_inside, drops);

	/* A tail call would take this frame off the stack. */
	__asm__ volatile("" : "+r"(error));
	return error;
}

uintptr_t workload_function_address(void)
{
	return trial_file_address((uintptr_t)gated_function);
}

/* The fastest of a few tries, as the machine may be busy. */
static uint64_t turns_for_a_spin(void)
{
	uint64_t shortest = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t began = thread_cpu_ns(), took;

		spin_outside(TIMED_TURNS);
		took = thread_cpu_ns() - began;
		shortest = MIN(shortest, took);
	}
	/* No processor takes ten turns in a nanosecond, whatever a coarse clock says. */
	return TIMED_TURNS * (uint64_t)SPIN_NS / MAX(shortest, TIMED_TURNS / 10);
}

int workload_run(const char *name, struct workload_drops *drops)
{
	const struct workload workload = { name, turns_for_a_spin() };
	int (*call)(const struct workload *, uint64_t *) = gated_function;

	/* Hide the callee, or the compiler might call a clone that has no probe. */
	__asm__("" : "+r"(call));
	for (int round = 0; round < MOST_ROUNDS; round++) {
		if (round >= LEAST_ROUNDS && drops->outside >= ENOUGH_DROPS)
			break;
		if (spin_and_count(&workload, spin_outside, &drops->outside) ||
		    call(&workload, &drops->inside))
			return -1;
	}
	return 0;
}
