// SPDX-License-Identifier: GPL-2.0-only
/* Bind, flip, close and rebind while a load overflows on every CPU. */
#include "stress.h"

#define CYCLES 3
#define QUICK_BINDS 8
#define PATIENCE 120
#define POLL_US 20000

/* No thread word of the load outweighs either. */
#define SHUT 2
#define OPEN (-1)

static struct event events[MAX_CPUS];
static int gates[MAX_CPUS], nr_gates;
static struct perf_event_sample_gate arg;
static __s32 *word;
static long dropped;

/*
 * What a gate drops between its last read and its close is known to nobody. An
 * exact round opens each gate first; the others close them shut.
 */
static bool exact;

static long drain(void)
{
	long samples = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		samples += event_drain(&events[cpu]);
	return samples;
}

static long sum_events(long (*value)(struct event *))
{
	long sum = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		sum += value(&events[cpu]);
	return sum;
}

static long event_kept(struct event *event)
{
	return event->records[PERF_RECORD_SAMPLE];
}

static long sum_gates(void)
{
	long sum = 0;

	for (int i = 0; i < nr_gates; i++)
		sum += gate_dropped(gates[i]);
	return sum;
}

static void set_word(__s32 value)
{
	__atomic_store_n(word, value, __ATOMIC_SEQ_CST);
}

static void word_create(__s32 value)
{
	arg.map_fd = make_map(BPF_MAP_TYPE_ARRAY, VALUE_INT, BPF_F_MMAPABLE);
	word = mmap(NULL, sizeof(*word), PROT_READ | PROT_WRITE, MAP_SHARED, arg.map_fd, 0);
	must(word);
	set_word(value);
}

static void word_close(void)
{
	must(munmap(word, sizeof(*word)));
	must(close(arg.map_fd));
}

/* Each event has a gate of its own, or shares an earlier one. */
static void bind_all(void)
{
	int again = events[below(nr_cpus)].fd;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		if (nr_gates && below(2))
			must_share(events[cpu].fd, gates[below(nr_gates)]);
		else
			gates[nr_gates++] = must_bind(events[cpu].fd, &arg);
	}
	check(try_bind(again, &arg) == -EEXIST && try_share(again, gates[0]) == -EEXIST,
	      "an event took a second gate");
}

static void close_all(void)
{
	int first = below(nr_gates);

	dropped += sum_gates();
	for (int i = 0; i < nr_gates; i++)
		must(close(gates[(first + i) % nr_gates]));
	nr_gates = 0;
}

/* Until the gates have dropped something, and tasks have come and gone behind them. */
static void watch_shut(void)
{
	double deadline = now() + PATIENCE;
	long lost, drops, progress;

	/* Another CPU may have been just past the check. */
	wait_grace_period();
	drain();
	lost = sum_events(event_lost);
	drops = sum_gates();
	progress = load_progress();
	do {
		usleep(POLL_US);
		check(!drain() && sum_events(event_lost) == lost,
		      "a sample came through a shut gate");
		check(now() < deadline, "the load is stuck, or its overflows raised no drops");
	} while (sum_gates() == drops || load_progress() < progress + 2);
}

static void watch_open(void)
{
	double deadline = now() + PATIENCE;

	drain();
	do {
		usleep(POLL_US);
		check(now() < deadline, "no sample comes with the gate open or gone");
	} while (!drain());
}

/* Leave the rings unread until one overflows. */
static void lose_samples(void)
{
	double deadline = now() + PATIENCE;

	while (!sum_events(event_lost)) {
		usleep(POLL_US);
		check(now() < deadline, "a full ring loses nothing");
	}
}

static void cycle(void)
{
	word_create(SHUT);
	bind_all();
	if (!exact) {
		/* The gates now have the last references. */
		word_close();
		watch_shut();
		close_all();
		watch_open();
		return;
	}

	watch_shut();
	for (int i = below(16); i; i--) {
		set_word(below(SHUT - OPEN + 1) + OPEN);
		usleep(below(1000));
	}
	set_word(OPEN);
	wait_grace_period();
	watch_open();
	word_close();
	close_all();
}

static void rebind_quickly(void)
{
	word_create(exact ? OPEN : SHUT);
	for (int i = 0; i < QUICK_BINDS; i++) {
		int gate = must_bind(events[below(nr_cpus)].fd, &arg);

		dropped += gate_dropped(gate);
		must(close(gate));
	}
	word_close();
}

static void settle_account(enum source source)
{
	long raised, kept, lost;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		event_ioctl(&events[cpu], PERF_EVENT_IOC_DISABLE, 0);
	drain();
	raised = sum_events(event_count);
	kept = sum_events(event_kept);
	lost = sum_events(event_lost);
	count(KEPT, kept);
	count(DROPPED, dropped);
	count(LOST, lost);

	/* A clock counts nanoseconds and not overflows. */
	if (source == CPU_CLOCK)
		return;
	check(exact ? kept + dropped + lost == raised : kept + dropped + lost <= raised,
	      "%ld kept, %ld dropped and %ld lost of %ld overflows raised", kept, dropped, lost,
	      raised);
	if (exact)
		count(BALANCED, raised);
}

static void race(enum source source, enum upheaval upheaval, bool cpu_wide)
{
	struct perf_event_attr attr = source_attr(source);
	bool lossy = source == BREAKPOINT;
	/* The clock's throttle records would count as lost. */
	int pages = lossy || (source != CPU_CLOCK && below(2)) ? 1 : RING_PAGES;

	exact = tally[ROUNDS] % 3 != 2;
	attr.inherit = !cpu_wide;
	/* An overflow before there is a ring is neither kept nor lost. */
	attr.disabled = 1;
	attr.sample_type =
		PERF_SAMPLE_TID | PERF_SAMPLE_TIME | (below(2) ? PERF_SAMPLE_CALLCHAIN : 0);
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int fd = must(sys_perf_event_open(&attr, cpu_wide ? -1 : 0, cpu, -1));

		events[cpu] = event_map(fd, pages);
		event_ioctl(&events[cpu], PERF_EVENT_IOC_ENABLE, 0);
	}
	arg.task_map_fd = make_map(BPF_MAP_TYPE_TASK_STORAGE, VALUE_INT, BPF_F_NO_PREALLOC);

	load_start(source, upheaval, arg.task_map_fd);
	if (lossy)
		lose_samples();
	for (int i = 0; i < CYCLES; i++) {
		cycle();
		rebind_quickly();
	}
	load_stop();
	settle_account(source);
}

void round_task(void)
{
	race(tally[ROUNDS] % 2 ? PAGE_FAULT : BREAKPOINT, CALM, false);
}

void round_interrupt(void)
{
	race(TIMER_TRACEPOINT, CALM, below(2));
}

void round_clock(void)
{
	race(CPU_CLOCK, CALM, below(2));
}

void round_nmi(void)
{
	race(KERNEL_WATCHPOINT, CALM, false);
}

void round_storm(void)
{
	race(PAGE_FAULT, STORM, false);
}

/* Unplugging stops a CPU's own events for good, but never those of CPU 0. */
void round_hotplug(void)
{
	bool cpu_wide = below(2);

	check(nr_cpus > 1, "hotplug needs a second CPU");
	race(cpu_wide ? TIMER_TRACEPOINT : PAGE_FAULT, HOTPLUG, cpu_wide);
}
