// SPDX-License-Identifier: GPL-2.0-only
/*
 * Instructions per overflow behind a shut gate, for each engine and kind of
 * stack. Run it under QEMU's -icount shift=0, where a nanosecond is one
 * instruction. docs/performance.md explains the method.
 */
#include <asm/perf_regs.h>
#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "engine/engine.h"
#include "util/diag.h"
#include "util/perf_event.h"

/* Few enough that most rounds see no timer tick, and that DWARF samples fit the ring. */
#define FAULTS 64
#define ROUNDS 200
#define RING_PAGES 256
#define FRAMES 32
/* What perf record --call-graph dwarf asks for. */
#define DWARF_STACK 8192
#define DWARF_REGS (((1ULL << PERF_REG_X86_64_MAX) - 1) & ~(0xfULL << PERF_REG_X86_DS))
#define PATCH_GOAL 100
#define MODULE_GOAL 200
#define MAX_BOUND 10000
/* What passing two other gates in a bucket of the module's table may cost. */
#define FLAT 16

enum stack {
	STACK_NONE,
	STACK_FRAMES,
	STACK_DWARF,
	NR_STACKS
};

struct probe {
	enum stack stack;
	int fd;
	struct perf_event_mmap_page *ring;
	size_t page_size;
	char *pages;
	uint64_t faults;
	uint64_t samples;
	/* Samples without the whole stack that was asked for. */
	uint64_t shallow;
};

/* A sample starts with the ip, pid and tid, time and period, as perf record's do. */
struct sample {
	struct perf_event_header header;
	uint64_t fixed[4];
	uint64_t frames;
};

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* Two instructions a turn. */
static uint64_t time_spin(unsigned long turns)
{
	uint64_t start = now();

	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
	return now() - start;
}

static bool clock_counts_instructions(void)
{
	for (int attempt = 0; attempt < 10; attempt++)
		if (labs((long)(time_spin(200000) - time_spin(100000)) - 200000) < 100)
			return true;
	return false;
}

static struct perf_event_attr attr_for(enum stack stack, bool sampling)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.disabled = 1,
		.sample_period = sampling,
		.sample_type =
			PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
	};

	if (stack != STACK_NONE)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (stack == STACK_DWARF) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.exclude_callchain_user = 1;
		attr.sample_regs_user = DWARF_REGS;
		attr.sample_stack_user = DWARF_STACK;
	}
	attr.sample_max_stack = FRAMES;
	return attr;
}

static int probe_open(struct probe *probe, enum stack stack, bool sampling)
{
	struct perf_event_attr attr = attr_for(stack, sampling);

	*probe = (struct probe){ .stack = stack, .page_size = getpagesize() };
	probe->fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (probe->fd < 0)
		return fail("cannot open a page-fault event: %s", strerror(errno));
	probe->ring = mmap(NULL, (RING_PAGES + 1) * probe->page_size, PROT_READ | PROT_WRITE,
			   MAP_SHARED, probe->fd, 0);
	/* Read-only, so that a fault maps the zero page and allocates nothing. */
	probe->pages = mmap(NULL, FAULTS * probe->page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	if (probe->ring == MAP_FAILED || probe->pages == MAP_FAILED)
		return fail("cannot map memory: %s", strerror(errno));
	return 0;
}

static void probe_close(struct probe *probe)
{
	munmap(probe->pages, FAULTS * probe->page_size);
	munmap(probe->ring, (RING_PAGES + 1) * probe->page_size);
	close(probe->fd);
}

/* Everything is a multiple of 8 bytes, so no word is split by the ring's end. */
static const void *ring_at(const struct perf_event_mmap_page *ring, uint64_t position)
{
	return (const char *)ring + ring->data_offset + position % ring->data_size;
}

static bool has_whole_stack(const struct probe *probe, uint64_t position, size_t size)
{
	const uint64_t *frames = ring_at(probe->ring, position + offsetof(struct sample, frames));
	const uint64_t *copied = ring_at(probe->ring, position + size - sizeof(*copied));

	/* A marker of the user context precedes the frames. */
	if (probe->stack == STACK_FRAMES)
		return *frames == FRAMES + 1;
	return probe->stack == STACK_NONE || *copied == DWARF_STACK;
}

static void probe_drain(struct probe *probe)
{
	uint64_t head = __atomic_load_n(&probe->ring->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = probe->ring->data_tail;

	while (tail < head) {
		const struct perf_event_header *header = ring_at(probe->ring, tail);

		if (header->type == PERF_RECORD_SAMPLE) {
			probe->samples++;
			probe->shallow += !has_whole_stack(probe, tail, header->size);
		}
		tail += header->size;
	}
	__atomic_store_n(&probe->ring->data_tail, tail, __ATOMIC_RELEASE);
}

static uint64_t time_faults(const struct probe *probe)
{
	uint64_t start = now();

	for (size_t i = 0; i < FAULTS; i++)
		__atomic_load_n(&probe->pages[i * probe->page_size], __ATOMIC_RELAXED);
	return now() - start;
}

/* Fault under @depth more frames, which between them fill the DWARF dump. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) uint64_t descend(const struct probe *probe, int depth)
{
	char frame[DWARF_STACK / FRAMES] = {};
	uint64_t time = depth ? descend(probe, depth - 1) : time_faults(probe);

	/* Keeps the frame, and the call from becoming a jump. */
	asm volatile("" : : "r"(frame) : "memory");
	return time;
}

/* The least instructions per fault of any round: interrupts only ever add some. */
static double probe_run(struct probe *probe)
{
	uint64_t best = UINT64_MAX;

	/* Take the faults of the code and the stack before they would count. */
	descend(probe, FRAMES);
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t time;

		madvise(probe->pages, FAULTS * probe->page_size, MADV_DONTNEED);
		ioctl(probe->fd, PERF_EVENT_IOC_ENABLE, 0);
		time = descend(probe, FRAMES);
		ioctl(probe->fd, PERF_EVENT_IOC_DISABLE, 0);
		probe_drain(probe);
		if (time < best)
			best = time;
	}
	if (read(probe->fd, &probe->faults, sizeof(probe->faults)) < 0)
		probe->faults = 0;
	return (double)best / FAULTS;
}

static int probe_verify(const struct probe *probe, uint64_t dropped, uint64_t want_written,
			uint64_t want_dropped)
{
	if (probe->faults == (uint64_t)FAULTS * ROUNDS && probe->samples == want_written &&
	    dropped == want_dropped && !probe->shallow)
		return 0;
	return fail(
		"of %d faults, %lu were counted, %lu written (wanted %lu, %lu with a short stack) and %lu dropped (wanted %lu)",
		FAULTS * ROUNDS, probe->faults, probe->samples, want_written, probe->shallow,
		dropped, want_dropped);
}

static int measure_ungated(enum stack stack, bool sampling, double *cost)
{
	struct probe probe;
	int error;

	if (probe_open(&probe, stack, sampling))
		return -1;
	*cost = probe_run(&probe);
	error = probe_verify(&probe, 0, sampling ? FAULTS * ROUNDS : 0, 0);
	probe_close(&probe);
	return error;
}

static int measure_bound(struct gate *gate, const struct engine *engine, enum stack stack,
			 double *cost)
{
	struct binding binding;
	struct probe probe;
	uint64_t before;
	int error;

	if (binding_init(&binding, gate, engine) || probe_open(&probe, stack, true))
		return -1;
	error = binding_add(&binding, dup(probe.fd));
	if (!error) {
		before = binding_dropped(&binding);
		*cost = probe_run(&probe);
		error = probe_verify(&probe, binding_dropped(&binding) - before, 0,
				     (uint64_t)FAULTS * ROUNDS);
	}
	probe_close(&probe);
	binding_free(&binding);
	return error;
}

/* As under 'record --in' between two windows: shut, and this thread has a word. */
static struct gate *shut_gate(void)
{
	const struct gate_config config = { .triggered = true };
	const struct target target = { .follow_children = true };
	struct gate *gate = gate_open(&config, &target);

	if (gate && (gate_load(gate) || gate_set_role(gate, getpid(), ROLE_RECORDED))) {
		gate_free(gate);
		return NULL;
	}
	return gate;
}

static int measure_gated(const struct engine *engine, enum stack stack, double *cost)
{
	struct gate *gate = shut_gate();
	int error = gate ? measure_bound(gate, engine, stack, cost) : -1;

	gate_free(gate);
	return error;
}

/* Print a row for each kind of stack, and raise @worst to the most that @engine takes. */
static int compare_engines(const struct engine *engine, double counting, double *worst)
{
	static const char *const names[NR_STACKS] = { "none", "32 frames", "DWARF" };

	printf("%-10s %8s %8s %8s %10s/%-6s %4s/%s\n", "stack", "no gate", "bpf", engine->name,
	       "no gate", engine->name, "bpf", engine->name);
	for (enum stack stack = 0; stack < NR_STACKS; stack++) {
		double ungated = 0, bpf = 0, early = 0;

		if (measure_ungated(stack, true, &ungated) ||
		    measure_gated(&bpf_engine, stack, &bpf) || measure_gated(engine, stack, &early))
			return -1;
		ungated -= counting;
		bpf -= counting;
		early -= counting;
		printf("%-10s %8.0f %8.0f %8.0f %16.1fx %10.1fx\n", names[stack], ungated, bpf,
		       early, ungated / early, bpf / early);
		if (early > *worst)
			*worst = early;
	}
	return 0;
}

/* Bind idle events until there are @count. */
static int bind_up_to(struct binding *binding, size_t count)
{
	while (binding->events.count < count) {
		int event = perf_event_open_trial(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);

		if (event < 0)
			return fail("cannot open an idle event: %s", strerror(errno));
		if (binding_add(binding, event))
			return -1;
	}
	return 0;
}

/* The probe is bound first, which leaves it last in its bucket. */
static int print_crowds(struct binding *binding, struct probe *probe, double counting,
			double *worst)
{
	uint64_t dropped = 0;
	double alone = 0;

	printf("\n%-12s %8s\n", "bound events", binding->engine->name);
	for (size_t count = 1; count <= MAX_BOUND; count *= 100) {
		double cost;

		if (bind_up_to(binding, count))
			return -1;
		ioctl(probe->fd, PERF_EVENT_IOC_RESET, 0);
		cost = probe_run(probe) - counting;
		if (probe_verify(probe, binding_dropped(binding) - dropped, 0,
				 (uint64_t)FAULTS * ROUNDS))
			return -1;
		dropped += (uint64_t)FAULTS * ROUNDS;
		printf("%-12zu %8.0f\n", count, cost);
		if (count == 1)
			alone = cost;
		if (cost > alone + FLAT)
			return fail("the cost grows with the number of bound events");
		if (cost > *worst)
			*worst = cost;
	}
	return 0;
}

/* What the module's hook costs an event that has no gate. */
static int print_bystander(double counting)
{
	double cost = 0;

	if (measure_ungated(STACK_NONE, true, &cost))
		return -1;
	printf("Beside those, an unbound event's sample with no stack takes %.0f.\n",
	       cost - counting);
	return 0;
}

static int measure_crowds(const struct engine *engine, double counting, double *worst)
{
	const struct rlimit files = { 3UL * MAX_BOUND, 3UL * MAX_BOUND };
	struct binding binding = { .engine = engine };
	struct probe probe;
	int error;

	if (setrlimit(RLIMIT_NOFILE, &files))
		return fail("cannot have %lu descriptors: %s", files.rlim_cur, strerror(errno));
	if (probe_open(&probe, STACK_FRAMES, true))
		return -1;
	binding.gate = shut_gate();
	error = !binding.gate || binding_add(&binding, dup(probe.fd)) ||
		print_crowds(&binding, &probe, counting, worst) || print_bystander(counting);
	probe_close(&probe);
	binding_free(&binding);
	gate_free(binding.gate);
	return error;
}

int main(int argc, char **argv)
{
	const struct engine *engine = argc == 2 ? engine_find(argv[1]) : NULL;
	int goal = engine == &patch_engine ? PATCH_GOAL : MODULE_GOAL;
	double counting = 0, worst = 0;
	struct utsname system;

	if (!engine || engine == &bpf_engine) {
		diag_note("usage: overflow patch|module\n  run 'make bench'");
		return EXIT_FAILED;
	}
	if (!clock_counts_instructions()) {
		diag_note("this clock does not count instructions\n  run 'make bench'");
		return EXIT_FAILED;
	}
	if (measure_ungated(STACK_NONE, false, &counting))
		return EXIT_FAILED;

	uname(&system);
	printf("Instructions per overflow on emulated Linux %s, less %.0f for a counted fault\n\n",
	       system.release, counting);
	if (compare_engines(engine, counting, &worst) ||
	    (engine == &module_engine && measure_crowds(engine, counting, &worst)))
		return EXIT_FAILED;
	printf("\nEach figure's %d overflows were all written (no gate) or all dropped.\n",
	       FAULTS * ROUNDS);
	printf("The %s takes %.0f at most, and %s the goal of %d.\n\n", engine->name, worst,
	       worst < goal + 0.5 ? "meets" : "MISSES", goal);
	return worst < goal + 0.5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
