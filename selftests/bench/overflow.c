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
#include <unistd.h>

#include "engine/engine.h"
#include "figure.h"
#include "gate/skeleton.h"
#include "gate/tasks.h"
#include "icount.h"
#include "perfgate_abi.h"
#include "util/diag.h"
#include "util/perf_event.h"

/* Few enough that most rounds see no timer tick, and that DWARF samples fit the ring. */
#define FAULTS 64
#define ROUNDS 200
/* Below all other mappings. Each that a fault's search had to pass would add 7 instructions. */
#define PAGES_ADDRESS ((void *)0x10000000)
#define RING_PAGES 256
#define FRAMES 32
/* What perf record --call-graph dwarf asks for. */
#define DWARF_STACK 8192
#define DWARF_REGS (((1ULL << PERF_REG_X86_64_MAX) - 1) & ~(0xfULL << PERF_REG_X86_DS))
/* How many times less than the BPF filter, with 32 frames. */
#define PATCH_GOAL 25
#define MODULE_GOAL 12
#define MAX_BOUND 10000
/* What passing two other gates in a bucket of the module's table may cost. */
#define FLAT 16

enum stack {
	STACK_NONE,
	STACK_FRAMES,
	STACK_DWARF,
	NR_STACKS
};

static const char *const stack_names[NR_STACKS] = { "No stack", "32 frames", "DWARF" };

/* What becomes of an event's faults when it has no gate. */
enum fate {
	COUNTED,
	WRITTEN,
	PAUSED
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
	probe->pages = mmap(PAGES_ADDRESS, FAULTS * probe->page_size, PROT_READ,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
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

static int measure_ungated(enum stack stack, enum fate fate, double *cost)
{
	struct probe probe;
	int error;

	if (probe_open(&probe, stack, fate != COUNTED))
		return -1;
	ioctl(probe.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, fate == PAUSED);
	*cost = probe_run(&probe);
	error = probe_verify(&probe, 0, fate == WRITTEN ? FAULTS * ROUNDS : 0, 0);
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
static struct gate *shut_gate(__u32 filter_flags)
{
	const struct gate_config config = { .triggered = true };
	const struct target target = { .follow_children = true };
	struct gate *gate = gate_open(&config, &target);

	if (gate)
		bpf_program__set_flags(gate_programs(gate)->progs.perfgate_filter, filter_flags);
	if (gate && (gate_load(gate) || gate_set_role(gate, getpid(), ROLE_RECORDED))) {
		gate_free(gate);
		return NULL;
	}
	return gate;
}

static int measure_gated(const struct engine *engine, __u32 filter_flags, enum stack stack,
			 double *cost)
{
	struct gate *gate = shut_gate(filter_flags);
	int error = gate ? measure_bound(gate, engine, stack, cost) : -1;

	gate_free(gate);
	return error;
}

static int compare_engines(const struct engine *engine, double counting)
{
	int times = engine == &patch_engine ? PATCH_GOAL : MODULE_GOAL;
	char *title __free = NULL, *columns __free = NULL;
	struct utsname system;

	uname(&system);
	title = xformat(
		"Instructions an overflow on emulated Linux %s, less %.0f for a counted fault",
		system.release, counting);
	columns = xformat("Sample | No gate | PAUSE_OUTPUT | BPF filter | The %s | Filter / %s",
			  engine->name, engine->name);
	table(title, columns);
	for (enum stack stack = 0; stack < NR_STACKS; stack++) {
		double ungated = 0, paused = 0, bpf = 0, early = 0, ratio;

		if (measure_ungated(stack, WRITTEN, &ungated) ||
		    measure_ungated(stack, PAUSED, &paused) ||
		    measure_gated(&bpf_engine, 0, stack, &bpf) ||
		    measure_gated(engine, 0, stack, &early))
			return -1;
		ratio = (bpf - counting) / (early - counting);
		cell("%s | %.0f | %.0f | %.0f | %.0f | %.1f", stack_names[stack],
		     ungated - counting, paused - counting, bpf - counting, early - counting,
		     ratio);
		if (stack == STACK_FRAMES)
			goal(ratio >= times, "%d or more", times);
		else
			no_goal();
	}
	return 0;
}

static int print_early_filter(double counting)
{
	table("The same filter, run before the sample is prepared", "Sample | Instructions");
	for (enum stack stack = 0; stack < NR_STACKS; stack++) {
		double cost = 0;

		if (measure_gated(&bpf_engine, BPF_F_EARLY_FILTER, stack, &cost))
			return -1;
		cell("%s | %.0f", stack_names[stack], cost - counting);
		no_goal();
	}
	return 0;
}

/* For selftests/bench/run, which compares two kernels. */
static int print_ungated(double counting)
{
	printf("Counting\t%.0f\n", counting);
	for (enum stack stack = 0; stack < NR_STACKS; stack++) {
		double cost = 0;

		if (measure_ungated(stack, WRITTEN, &cost))
			return -1;
		printf("%s\t%.0f\n", stack_names[stack], cost);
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
static int print_crowds(struct binding *binding, struct probe *probe, double counting)
{
	uint64_t dropped = 0;
	double alone = 0;

	table("The same with 32 frames, among other gates", "Events bound | Instructions");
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
		if (count == 1)
			alone = cost;
		cell("%zu | %.0f", count, cost);
		goal(cost <= alone + FLAT, "%d more at most", FLAT);
	}
	return 0;
}

/* What the module's hook costs an event that has no gate. */
static int print_bystander(double counting)
{
	double cost = 0;

	if (measure_ungated(STACK_NONE, WRITTEN, &cost))
		return -1;
	printf("\nBeside those, an unbound event's sample with no stack takes %.0f.\n",
	       cost - counting);
	return 0;
}

static int measure_crowds(const struct engine *engine, double counting)
{
	const struct rlimit files = { 3UL * MAX_BOUND, 3UL * MAX_BOUND };
	struct binding binding = { .engine = engine };
	struct probe probe;
	int error;

	if (setrlimit(RLIMIT_NOFILE, &files))
		return fail("cannot have %lu descriptors: %s", files.rlim_cur, strerror(errno));
	if (probe_open(&probe, STACK_FRAMES, true))
		return -1;
	binding.gate = shut_gate(0);
	error = !binding.gate || binding_add(&binding, dup(probe.fd)) ||
		print_crowds(&binding, &probe, counting);
	probe_close(&probe);
	error = error || print_bystander(counting);
	binding_free(&binding);
	gate_free(binding.gate);
	return error;
}

int main(int argc, char **argv)
{
	bool ungated = argc == 2 && !strcmp(argv[1], "ungated");
	const struct engine *engine = argc == 2 && !ungated ? engine_find(argv[1]) : NULL;
	double counting = 0;

	if (!ungated && (!engine || engine == &bpf_engine)) {
		diag_note("usage: overflow patch|module|ungated\n  run 'make bench'");
		return EXIT_FAILED;
	}
	if (!clock_counts_instructions()) {
		diag_note("this clock does not count instructions\n  run 'make bench'");
		return EXIT_FAILED;
	}
	if (measure_ungated(STACK_NONE, COUNTED, &counting))
		return EXIT_FAILED;
	if (ungated)
		return print_ungated(counting) ? EXIT_FAILED : EXIT_SUCCESS;
	if (compare_engines(engine, counting) ||
	    (engine == &module_engine ? measure_crowds(engine, counting)
				      : print_early_filter(counting)))
		return EXIT_FAILED;
	return EXIT_SUCCESS;
}
