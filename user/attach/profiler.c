// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "attach/profiler.h"
#include "engine/event.h"
#include "perf/descriptors.h"
#include "util/diag.h"
#include "util/process.h"

#define EXIT_PATIENCE_MS 5000

int profiler_open(struct profiler *profiler, pid_t pid)
{
	char *group __free = process_status(pid, "Tgid");
	char *command __free = process_status(pid, "Name");

	if (!group || !command)
		return fail("there is no process %d\n  ps shows the ids of those that are running",
			    pid);
	if (strtol(group, NULL, 10) != pid)
		return fail("%d is a thread of process %s\n  give the id of the process", pid,
			    group);
	if (pid == getpid())
		return fail("process %d is perfgate itself\n  give the id of the profiler", pid);
	profiler->pid = pid;
	profiler->name = xformat("%s[%d]", command, pid);
	profiler->pidfd = pidfd_open(pid, 0);
	if (profiler->pidfd < 0)
		return fail("cannot watch %s: %s\n  it must be running, and pidfd_open() allowed",
			    profiler->name, strerror(errno));
	return 0;
}

void profiler_close(struct profiler *profiler)
{
	close_fd(&profiler->pidfd);
	free(profiler->name);
}

int compare_event_ids(const void *a, const void *b)
{
	__u64 first = *(const __u64 *)a, second = *(const __u64 *)b;

	return (first > second) - (first < second);
}

/* Descriptors are reached through the main thread, whose end would pass for their closing. */
static int check_main_thread(const struct profiler *profiler)
{
	struct pollfd exited = { profiler->pidfd, POLLIN, 0 };
	struct ints fds __cleanup(ints_free) = {};

	process_list(profiler->pid, "fd", &fds);
	if (fds.count || poll(&exited, 1, EXIT_PATIENCE_MS) > 0 ||
	    !process_has_ended(profiler->pid))
		return 0;
	return fail("the main thread of %s has exited, so its events are out of reach\n"
		    "  keep that thread alive while the profiler is gated",
		    profiler->name);
}

/* A BPF program that hangs on a tracepoint or a probe needs an event, which then writes nothing. */
static bool is_hook(const struct event_facts *event)
{
	return event->tracing && event->has_program && !event->has_buffer;
}

static void add_samplers(struct scan *scan, struct events *events)
{
	qsort(events->items, events->count, sizeof(*events->items), compare_event_ids);
	for (size_t i = 0; i < events->count; i++) {
		const struct event_facts *event = &events->items[i];

		if (i && event->id == events->items[i - 1].id)
			continue;
		scan->mappings += event->mappings;
		if (event_is_bpf_output(event))
			scan->has_bpf_output = true;
		else if (event_samples(event) && !is_hook(event))
			list_add(scan, (struct sampler){ *event, -1 });
	}
}

int profiler_scan(const struct profiler *profiler, const struct gate *gate, struct scan *scan)
{
	struct events events = {};
	int error = event_list(gate, profiler->pid, &events);

	if (!error && events.count)
		add_samplers(scan, &events);
	else if (!error)
		error = check_main_thread(profiler);
	free(events.items);
	return error;
}

int profiler_borrow(const struct profiler *profiler, const struct gate *gate, struct scan *scan)
{
	struct ints numbers __cleanup(ints_free) = {}, copies __cleanup(ints_close) = {};
	size_t kept = 0;

	for (size_t i = 0; i < scan->count; i++)
		list_add(&numbers, scan->items[i].facts.fd);
	if (descriptors_borrow_events(profiler->pid, profiler->pidfd, profiler->name, &numbers,
				      &copies))
		return -1;
	/* A number may have gone to a newer event, which is left to the next scan. */
	for (size_t i = 0; i < copies.count; i++) {
		struct event_facts event;
		struct sampler *sampler;

		if (event_inspect(gate, copies.items[i], &event))
			return -1;
		sampler = bsearch(&event.id, scan->items, scan->count, sizeof(*scan->items),
				  compare_event_ids);
		if (sampler && sampler->fd < 0)
			sampler->fd = take_fd(&copies.items[i]);
	}
	for (size_t i = 0; i < scan->count; i++)
		if (scan->items[i].fd >= 0)
			scan->items[kept++] = scan->items[i];
	scan->count = kept;
	return 0;
}

void scan_let_go(struct scan *scan)
{
	for (size_t i = 0; i < scan->count; i++)
		close_fd(&scan->items[i].fd);
}

void scan_free(struct scan *scan)
{
	scan_let_go(scan);
	free(scan->items);
	*scan = (struct scan){};
}
