// SPDX-License-Identifier: GPL-2.0-only
/* Take away the maps, the event, the gate fd and the module, in any order. */
#include "probe.h"

enum part {
	ARRAY,
	TASK_MAP,
	EVENT,
	GATE,
	NR_PARTS
};

#define NR_ORDERS (4 * 3 * 2)
#define NR_SHARERS 4

static void nth_order(int n, enum part *order)
{
	for (int i = 0; i < NR_PARTS; i++) {
		int place = n % (i + 1);

		order[i] = i;
		order[i] = order[place];
		order[place] = i;
		n /= i + 1;
	}
}

static void check_held(__u32 id)
{
	int fd = map_open(id, 0);

	check(fd >= 0, "map %u went before its gate", id);
	close(fd);
}

static void close_in_order(const enum part *order)
{
	struct perf_event_sample_gate arg = shut_maps();
	__u32 array_id = object_id(arg.map_fd), task_map_id = object_id(arg.task_map_fd);
	struct event event = breakpoint_inherited();
	struct worker child = worker_start(CHILD);
	int gate = must_bind(event.fd, &arg);
	bool has_event = true;

	/* Half of the time only the thread words shut it. */
	if (below(2)) {
		__s32 open = 0;

		map_elem(BPF_MAP_UPDATE_ELEM, arg.map_fd, 0, &open);
		set_thread_word(arg.task_map_fd, gettid(), 1);
		set_thread_word(arg.task_map_fd, child.tid, 1);
	}

	for (int i = 0; i < NR_PARTS; i++) {
		if (order[i] == EVENT) {
			event_close(&event);
			has_event = false;
		} else if (order[i] == GATE) {
			must(close(gate));
			gate = -1;
		} else {
			must(close(order[i] == ARRAY ? arg.map_fd : arg.task_map_fd));
		}
		/* Let whatever was freed too early really go. */
		wait_grace_period();

		if (gate >= 0) {
			check_held(array_id);
			check_held(task_map_id);
			check(gate_dropped(gate) % HITS == 0, "the drop count is corrupt");
		}
		if (has_event) {
			probe(&event, NULL, gate);
			probe(&event, &child, gate);
		}
	}
	worker_stop(&child);
}

void round_orders(void)
{
	enum part order[NR_PARTS];

	pin_to(below(nr_cpus));
	for (int n = 0; n < NR_ORDERS; n++) {
		nth_order(n, order);
		close_in_order(order);
		count(STEPS, 1);
	}
}

struct sharer {
	int event_fd, gate;
	int result;
};

static void *share_in_thread(void *arg)
{
	struct sharer *sharer = arg;

	sharer->result = try_share(sharer->event_fd, sharer->gate);
	return NULL;
}

/* Whichever comes first, the event ends up free. */
static void close_while_sharing(int gate, struct event *event)
{
	struct sharer sharer = { .event_fd = event->fd, .gate = gate };
	pthread_t thread;

	check(!pthread_create(&thread, NULL, share_in_thread, &sharer), "cannot start a thread");
	usleep(below(2000));
	must(close(gate));
	pthread_join(thread, NULL);
	check(!sharer.result || sharer.result == -EBADF, "sharing a closing gate gave %d",
	      sharer.result);
	probe(event, NULL, -1);
}

/* Events join one gate and go, the first among them, and then the gate goes. */
void round_sharing(void)
{
	struct perf_event_sample_gate arg = shut_maps();
	struct event event;
	int gate;

	pin_to(below(nr_cpus));
	event = breakpoint_inherited();
	gate = must_bind(event.fd, &arg);
	for (int i = 0; i < NR_SHARERS; i++) {
		struct worker child;

		event_close(&event);
		event = breakpoint_inherited();
		child = worker_start(CHILD);
		must_share(event.fd, gate);
		wait_grace_period();
		probe(&event, NULL, gate);
		probe(&event, &child, gate);
		worker_stop(&child);
		count(STEPS, 1);
	}
	event_close(&event);
	event = breakpoint_inherited();
	close_while_sharing(gate, &event);
}

/* Unload straight after the last close, with another task still overflowing. */
void round_reload(void)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct perf_event_sample_gate arg = shut_maps();
	struct worker child = worker_start(CHILD);
	struct event event =
		event_map(must(sys_perf_event_open(&attr, child.tid, -1, -1)), RING_PAGES);
	int gate = must_bind(event.fd, &arg);

	engine_close();
	check(module_unload() == -EWOULDBLOCK, "the module was unloaded under a live gate");
	probe(&event, &child, gate);

	worker_begin(&child, 2000);
	must(close(gate));
	check(!module_unload(), "the module stays in use with no gate left");
	check(access(PERFGATE_DEVICE, F_OK), "the device outlives the module");
	module_load();
	worker_wait(&child);
	event_drain(&event);
	probe(&event, &child, -1);

	engine_open();
	probe(&event, &child, must_bind(event.fd, &arg));
	worker_stop(&child);
	count(STEPS, 1);
}
