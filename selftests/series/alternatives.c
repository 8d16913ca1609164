// SPDX-License-Identifier: GPL-2.0-only
/*
 * A gate against what Linux has already, on the same page faults: disabling
 * the event, and an overwrite ring that runs or is paused. Run it under QEMU's
 * -icount shift=0, where a nanosecond is one instruction.
 */
#include "../abi/sample_gate_bpf.h"
#include "../abi/sample_gate_event.h"
#include "../bench/icount.h"

/* Few enough that most rounds see no timer tick. */
#define TURNS 64
#define ROUNDS 100
#define FRAMES 32
#define MANY 8

enum way {
	COUNTING,
	DISABLED,
	GATE_SHUT,
	GATE_OPEN,
	OVERWRITE,
	PAUSED,
	NR_WAYS
};

struct subject {
	enum way way;
	int nr_events;
	struct event events[MANY];
	int gates[MANY];
};

static struct perf_event_sample_gate binding;
static __s32 *word;
static char *pages;
static size_t page_size;

static void expect(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "alternatives: expected %s\n", what);
	exit(EXIT_FAILURE);
}

static bool is_gated(enum way way)
{
	return way == GATE_SHUT || way == GATE_OPEN;
}

/* Every way has an overwrite ring, so that only the switch differs. */
static struct subject subject_open(enum way way, int nr_events, bool stack)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	struct subject subject = { .way = way, .nr_events = nr_events };

	attr.sample_period = way != COUNTING;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   PERF_SAMPLE_PERIOD | (stack ? PERF_SAMPLE_CALLCHAIN : 0);
	attr.sample_max_stack = FRAMES;
	attr.write_backward = 1;
	attr.disabled = 1;
	*word = way == GATE_SHUT;
	for (int i = 0; i < nr_events; i++) {
		struct event *event = &subject.events[i];

		event->fd = must(sys_perf_event_open(&attr, 0, -1, -1));
		event->ring_size = (RING_PAGES + 1) * page_size;
		event->ring = mmap(NULL, event->ring_size, PROT_READ, MAP_SHARED, event->fd, 0);
		must(event->ring);
		if (is_gated(way))
			subject.gates[i] =
				must(ioctl(event->fd, PERF_EVENT_IOC_SET_SAMPLE_GATE, &binding));
		if (way == PAUSED)
			event_ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
	}
	return subject;
}

static void subject_close(struct subject *subject)
{
	for (int i = 0; i < subject->nr_events; i++) {
		event_close(&subject->events[i]);
		if (is_gated(subject->way))
			close(subject->gates[i]);
	}
}

static void ioctl_all(struct subject *subject, unsigned long request, unsigned long arg)
{
	for (int i = 0; i < subject->nr_events; i++)
		event_ioctl(&subject->events[i], request, arg);
}

static long time_faults(struct subject *subject)
{
	long start = now();

	(void)subject;
	for (size_t i = 0; i < TURNS; i++)
		__atomic_load_n(&pages[i * page_size], __ATOMIC_RELAXED);
	return now() - start;
}

/* Let samples through, and stop them again. */
static long time_windows(struct subject *subject)
{
	long start = now();

	for (int i = 0; i < TURNS; i++) {
		if (subject->way == GATE_SHUT) {
			__atomic_fetch_sub(word, 1, __ATOMIC_SEQ_CST);
			__atomic_fetch_add(word, 1, __ATOMIC_SEQ_CST);
		} else if (subject->way == PAUSED) {
			ioctl_all(subject, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
			ioctl_all(subject, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
		} else {
			ioctl_all(subject, PERF_EVENT_IOC_ENABLE, 0);
			ioctl_all(subject, PERF_EVENT_IOC_DISABLE, 0);
		}
	}
	return now() - start;
}

static __attribute_noinline__ long descend(long (*work)(struct subject *), struct subject *subject,
					   int depth)
{
	long time = depth ? descend(work, subject, depth - 1) : work(subject);

	/* Keeps the call from becoming a jump. */
	asm volatile("" : : : "memory");
	return time;
}

/* The least instructions a turn of any round: interrupts only ever add some. */
static double measure(long (*work)(struct subject *), struct subject *subject)
{
	long best = INT64_MAX;

	/* Take the faults of the code and the stack before they would count. */
	descend(work, subject, FRAMES);
	for (int round = 0; round < ROUNDS; round++) {
		long time;

		must(madvise(pages, TURNS * page_size, MADV_DONTNEED));
		if (subject->way != DISABLED)
			ioctl_all(subject, PERF_EVENT_IOC_ENABLE, 0);
		time = descend(work, subject, FRAMES);
		ioctl_all(subject, PERF_EVENT_IOC_DISABLE, 0);
		if (time < best)
			best = time;
	}
	return (double)best / TURNS;
}

static double fault_cost(enum way way, bool stack)
{
	/* The header and four fields; then a count, the user context's marker and the frames. */
	const long size = sizeof(__u64) * (5 + (stack ? 2 + FRAMES : 0));
	const long faults = way == DISABLED ? 0 : TURNS * ROUNDS;
	struct subject subject = subject_open(way, 1, stack);
	double cost = measure(time_faults, &subject);
	struct event *event = subject.events;
	__u64 dropped = 0;

	if (is_gated(way))
		must(read(subject.gates[0], &dropped, sizeof(dropped)));
	expect(event_count(event) == faults, "every fault to be counted, and no other");
	expect((long)dropped == (way == GATE_SHUT ? faults : 0),
	       "only a shut gate to drop, and all");
	expect(event_lost(event) == (way == PAUSED ? faults : 0),
	       "only a paused ring to lose, and all");
	expect(-(long)event->ring->data_head ==
		       (way == GATE_OPEN || way == OVERWRITE ? faults * size : 0),
	       "a whole sample for each fault that is let through, and no other");
	subject_close(&subject);
	return cost;
}

static double window_cost(enum way way, int nr_events)
{
	struct subject subject = subject_open(way, nr_events, false);
	double cost = measure(time_windows, &subject);

	subject_close(&subject);
	return cost;
}

int main(void)
{
	static const char *const names[NR_WAYS] = {
		[DISABLED] = "event disabled", [GATE_SHUT] = "gate shut",
		[GATE_OPEN] = "gate open",     [OVERWRITE] = "overwrite ring",
		[PAUSED] = "ring paused",
	};
	double counting;

	expect(clock_counts_instructions(), "a clock of instructions; run 'make bench-series'");
	page_size = getpagesize();
	binding.map_fd = array_new(VALUE_INT, 1, BPF_F_MMAPABLE);
	binding.task_map_fd = task_map_new(VALUE_INT, 0);
	set_thread_word(binding.task_map_fd, getpid(), 0);
	word = mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_SHARED, binding.map_fd, 0);
	must(word);
	/* Read-only, so that a fault maps the zero page and allocates nothing. */
	pages = mmap(NULL, TURNS * page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(pages);

	printf("Instructions to open and shut a window\n%-16s %9s %d events\n", "", "1 event",
	       MANY);
	printf("%-16s %9.0f %8.0f\n", "two atomics", window_cost(GATE_SHUT, 1),
	       window_cost(GATE_SHUT, MANY));
	printf("%-16s %9.0f %8.0f\n", "ENABLE, DISABLE", window_cost(DISABLED, 1),
	       window_cost(DISABLED, MANY));
	printf("%-16s %9.0f %8.0f\n", "PAUSE_OUTPUT", window_cost(PAUSED, 1),
	       window_cost(PAUSED, MANY));

	counting = fault_cost(COUNTING, false);
	printf("\nInstructions per fault, less %.0f for a counted one\n%-16s %9s %d frames\n",
	       counting, "", "no stack", FRAMES);
	for (enum way way = DISABLED; way < NR_WAYS; way++)
		printf("%-16s %9.0f %9.0f\n", names[way], fault_cost(way, false) - counting,
		       fault_cost(way, true) - counting);
	return 0;
}
