// SPDX-License-Identifier: GPL-2.0-only
/* A gate that changes while another CPU overflows, forks or binds. */
#define _GNU_SOURCE
#include "sample_gate.h"

/* Shared with a child that works on the other CPU until it is told to stop. */
struct shared {
	bool stop;
	int count;
};

static struct shared *shared_new(void)
{
	struct shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must(shared);
	return shared;
}

static bool told_to_stop(struct shared *shared)
{
	return __atomic_load_n(&shared->stop, __ATOMIC_SEQ_CST);
}

static int stop_child(pid_t child, struct shared *shared)
{
	__atomic_store_n(&shared->stop, true, __ATOMIC_SEQ_CST);
	return reap(child);
}

/* Fork a child on @cpu, which stops at once, and open @event on it. Returns 0 in the child. */
static pid_t fork_watched(int cpu, struct event *event)
{
	struct perf_event_attr attr = breakpoint_attr();
	pid_t child = must(fork());

	if (!child) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		pin_to(cpu);
		raise(SIGSTOP);
		return 0;
	}
	must(waitpid(child, NULL, WUNTRACED));
	attr.inherit = 1;
	*event = event_map(must(sys_perf_event_open(&attr, child, cpu, -1)), RING_PAGES);
	must(kill(child, SIGCONT));
	return child;
}

static pid_t start_hitting(int cpu, struct event *event, struct shared *shared)
{
	pid_t child = fork_watched(cpu, event);

	if (child)
		return child;
	while (!told_to_stop(shared))
		hit(1);
	_exit(0);
}

static void wait_for_drops(int gate, int more)
{
	long until = dropped(gate) + more;

	while (dropped(gate) < until)
		sched_yield();
}

static void wait_for_sample(struct event *event)
{
	while (!event_drain(event))
		sched_yield();
}

TEST_F(gate, no_sample_a_grace_period_after_shutting)
{
	struct shared *shared = shared_new();
	struct event event = {};
	pid_t child = start_hitting(self->other_cpu, &event, shared);
	int gate = gate_new(&event, &self->maps.arg);

	for (int round = 0; round < 20; round++) {
		set_word(&self->maps, 0);
		wait_for_sample(&event);
		set_word(&self->maps, 1);
		wait_grace_period();
		event_drain(&event);
		wait_for_drops(gate, 20);
		ASSERT_EQ(0, event_drain(&event));
	}
	ASSERT_EQ(0, stop_child(child, shared));

	/* Every overflow went exactly one way. */
	EXPECT_EQ(event_count(&event),
		  event.records[PERF_RECORD_SAMPLE] + event_lost(&event) + dropped(gate));
}

TEST_F_TIMEOUT(gate, gates_and_maps_come_and_go_under_overflows, 120)
{
	struct shared *shared = shared_new();
	struct event event = {};
	pid_t child = start_hitting(self->other_cpu, &event, shared);

	for (int round = 0; round < 50; round++) {
		struct maps maps = maps_new();
		int gate;

		set_word(&maps, 0);
		set_thread_word(maps.arg.task_map_fd, child, 1);
		gate = gate_new(&event, &maps.arg);
		maps_close_array(&maps);
		close(maps.arg.task_map_fd);

		/* The child is one task: after a drop, its last sample is complete. */
		wait_for_drops(gate, 1);
		event_drain(&event);
		wait_for_drops(gate, 5);
		ASSERT_EQ(0, event_drain(&event));
		close(gate);
		wait_for_sample(&event);
	}
	EXPECT_EQ(0, stop_child(child, shared));
}

TEST_F(gate, drops_on_two_cpus_add_up)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct worker child;
	int fd, gate;

	attr.inherit = 1;
	fd = must(sys_perf_event_open(&attr, 0, -1, -1));
	gate = gate_bind(fd, &self->maps.arg);
	ASSERT_GE(gate, 0);
	child = worker_start(CHILD);
	worker_move(&child, self->other_cpu);

	worker_begin(&child, 5000);
	hit(5000);
	worker_wait(&child);
	EXPECT_EQ(10000, dropped(gate));
	worker_stop(&child);
}

#define MAX_THREADS 200

static void *hit_when_released(void *lock)
{
	pthread_rwlock_rdlock(lock);
	hit(1);
	pthread_rwlock_unlock(lock);
	return NULL;
}

/* Start threads until told to stop, and then let each hit once. */
static void breed(struct shared *shared)
{
	pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
	pthread_t threads[MAX_THREADS];
	int count = 0;

	pthread_rwlock_wrlock(&lock);
	while (!told_to_stop(shared)) {
		if (count == MAX_THREADS) {
			sched_yield();
			continue;
		}
		if (pthread_create(&threads[count++], NULL, hit_when_released, &lock))
			abort();
		__atomic_store_n(&shared->count, count, __ATOMIC_SEQ_CST);
	}
	pthread_rwlock_unlock(&lock);
	while (count--)
		pthread_join(threads[count], NULL);
	_exit(0);
}

TEST_F(gate, threads_born_during_the_binding_are_covered)
{
	for (int round = 1; round <= 10; round++) {
		struct shared *shared = shared_new();
		struct event event = {};
		pid_t child = fork_watched(self->other_cpu, &event);
		int gate;

		if (!child)
			breed(shared);

		gate = gate_new(&event, &self->maps.arg);
		while (__atomic_load_n(&shared->count, __ATOMIC_SEQ_CST) < round) {
			close(gate);
			gate = gate_new(&event, &self->maps.arg);
		}
		ASSERT_EQ(0, stop_child(child, shared));
		EXPECT_EQ(0, event_drain(&event));
		EXPECT_EQ(shared->count, dropped(gate));
		close(gate);
		event_close(&event);
	}
}

struct binder {
	pthread_barrier_t start;
	struct perf_event_sample_gate *arg;
	int cpu, event_fd, result;
};

static void *bind_on_other_cpu(void *arg)
{
	struct binder *binder = arg;

	pin_to(binder->cpu);
	pthread_barrier_wait(&binder->start);
	binder->result = gate_bind(binder->event_fd, binder->arg);
	return NULL;
}

TEST_F_TIMEOUT(gate, one_of_two_bindings_wins, 120)
{
	struct event event = event_open(breakpoint_attr());
	struct binder rival = { .arg = &self->maps.arg,
				.cpu = self->other_cpu,
				.event_fd = event.fd };

	ASSERT_EQ(0, pthread_barrier_init(&rival.start, NULL, 2));
	for (int round = 0; round < 50; round++) {
		pthread_t thread;
		int mine, gate;

		ASSERT_EQ(0, pthread_create(&thread, NULL, bind_on_other_cpu, &rival));
		pthread_barrier_wait(&rival.start);
		mine = gate_bind(event.fd, &self->maps.arg);
		pthread_join(thread, NULL);

		gate = mine < 0 ? rival.result : mine;
		ASSERT_GE(gate, 0);
		ASSERT_EQ(-EEXIST, mine < 0 ? mine : rival.result);
		EXPECT_EQ(0, samples_of(&event, 1));
		EXPECT_EQ(1, dropped(gate));
		close(gate);
	}
}

TEST_HARNESS_MAIN
