// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "unwind/jit.h"
#include "unwind/jit_process.h"
#include "util/deadline.h"
#include "util/diag.h"

#define EVENT_RING_SIZE (512 << 10)
/* A runtime writes thousands of lines as it starts, and should not wake us for each. */
#define QUIET_NS NS_PER_MS
/* Where inotify has no room for a watch. */
#define POLL_NS (5 * NS_PER_MS)
/* Most children soon exec, and need no copy of their parent's pages. */
#define BORROW_NS (5 * NS_PER_MS)
#define NO_WATCH (-1)

struct follower {
	struct jit *jit;
	struct jit_process process;
	/* The number of its address space in the kernel's maps. */
	uint64_t space;
	int directory_watch, file_watch;
	bool should_open, should_read;
	/* The filter uses its parent's pages until it has its own. */
	bool borrows_pages;
	uint64_t borrows_until;
	/* Some of its pages may be in the kernel. */
	bool has_pages;
	/* When its map had last been read, as far as the filter knows. */
	uint64_t reported_read_ns;
};

struct jit {
	struct jit_findings findings;
	struct gate *gate;
	struct {
		struct follower **items;
		size_t count;
	} followers;
	struct ring_buffer *events;
	int epoll, inotify;
	/* Whether inotify makes the epoll descriptor readable; if not, from when it may again. */
	bool is_listening;
	uint64_t quiet_until;
	uint64_t nr_refused_pages;
};

static void list_processes(const struct target *target, struct ints *pids)
{
	for (size_t i = 0; i < target->pids.count; i++)
		list_add(pids, target->pids.items[i]);
	for (size_t i = 0; i < target->tids.count; i++) {
		char *group __free = process_status(target->tids.items[i], "Tgid");
		int pid = group ? (int)strtol(group, NULL, 10) : 0;

		if (pid && !ints_contain(pids, pid))
			list_add(pids, pid);
	}
}

/* A runtime that cannot be followed is refused, unless the name may be meant for another process. */
static int check_runtime(struct jit *jit, const struct runtime *runtime, const char *who,
			 bool is_alone)
{
	char *problem __free = runtime_problem(runtime);

	if (is_alone && runtime_is_unsupported(runtime))
		return fail("%s %s", who, problem);
	if (problem)
		jit_findings_warn(&jit->findings, who, xstrdup(problem));
	return 0;
}

static int check_process(struct jit *jit, pid_t pid, bool is_alone, struct strings *description)
{
	struct jit_process process __cleanup(jit_process_free);
	char *who __free = xformat("process %d", pid);

	jit_process_meet(&process, &jit->findings, pid);
	jit_process_open_map(&process);
	jit_process_catch_up(&process);
	if (process.code.count)
		strings_take(description,
			     xformat("perf map %zu ranges for %s", process.code.count, who));
	return check_runtime(jit, &process.runtime, who, is_alone);
}

static int check_target(struct jit *jit, const struct target *target, struct strings *description)
{
	struct ints pids __cleanup(ints_free) = {};

	if (target->program) {
		struct runtime runtime = runtime_of_command(target);

		return check_runtime(jit, &runtime, target->program, !target->system_wide);
	}
	list_processes(target, &pids);
	for (size_t i = 0; i < pids.count; i++)
		if (check_process(jit, pids.items[i], pids.count == 1, description))
			return -1;
	return 0;
}

struct jit *jit_plan(const struct predicates *predicates, const struct target *target,
		     struct strings *description)
{
	struct jit *jit = xzalloc(sizeof(*jit));

	jit->inotify = -1;
	jit_names_init(&jit->findings.names, predicates);
	if (check_target(jit, target, description)) {
		jit_free(jit);
		return NULL;
	}
	jit_names_describe(&jit->findings.names, description);
	/* Those maps are read again once the kernel can take them. */
	jit->findings.nr_oversized = 0;
	jit->findings.nr_crowded_out = 0;
	return jit;
}

void jit_configure(struct jit *jit, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	jit->gate = gate;
	bpf_map__set_max_entries(programs->maps.walk_jit_pages, MAX_JIT_PAGES);
	bpf_map__set_max_entries(programs->maps.walk_jit_pids, MAX_JIT_PROCESSES);
	bpf_map__set_max_entries(programs->maps.walk_jit_events, EVENT_RING_SIZE);
	bpf_program__set_autoload(programs->progs.perfgate_jit_fork, true);
	bpf_program__set_autoload(programs->progs.perfgate_jit_exec, true);
	bpf_program__set_autoload(programs->progs.perfgate_jit_exit, true);
	bpf_program__set_autoload(programs->progs.perfgate_jit_progress, true);
}

static void write_page(void *context, uint64_t number, const struct jit_page *page)
{
	struct follower *follower = context;
	int map = bpf_map__fd(gate_programs(follower->jit->gate)->maps.walk_jit_pages);
	struct jit_key key = { .page = number, .space = follower->space };

	follower->has_pages = true;
	if (page && !bpf_map_update_elem(map, &key, page, BPF_ANY))
		return;
	/* A page that cannot be brought up to date must not stay as it was. */
	follower->jit->nr_refused_pages += !!page;
	bpf_map_delete_elem(map, &key);
}

/*
 * From now on the filter distrusts the pages while the map has unread lines. That costs samples, so
 * it is only for a process that has shown that it reuses the addresses of named code.
 */
static void report_progress(struct follower *follower)
{
	struct programs *programs = gate_programs(follower->jit->gate);
	const struct jit_file *file = &follower->process.file;
	struct jit_progress progress = { file->pid, follower->space, file->fd, file->offset };

	if (!follower->process.code.was_reused || follower->reported_read_ns == file->read_ns)
		return;
	follower->reported_read_ns = file->read_ns;
	program_run(programs->progs.perfgate_jit_progress, &progress, sizeof(progress));
}

static void write_pages(struct follower *follower)
{
	jit_code_flush(&follower->process.code, write_page, follower);
	if (follower->borrows_pages)
		write_page(follower, JIT_COPIED_PAGE, &(struct jit_page){});
	follower->borrows_pages = false;
	report_progress(follower);
}

static int watch(struct jit *jit, int fd, uint32_t mask)
{
	char *path __free = xformat("/proc/self/fd/%d", fd);

	return inotify_add_watch(jit->inotify, path, mask);
}

static void unwatch_file(struct follower *follower)
{
	if (follower->file_watch != NO_WATCH)
		inotify_rm_watch(follower->jit->inotify, follower->file_watch);
	follower->file_watch = NO_WATCH;
}

/* Processes share the watch on a directory, so it is never removed. */
static void watch_directory(struct follower *follower)
{
	follower->directory_watch =
		watch(follower->jit, follower->process.file.directory, IN_CREATE | IN_MOVED_TO);
	follower->should_open = true;
}

static bool lacks_watch(const struct follower *follower)
{
	const struct jit_file *file = &follower->process.file;

	return (file->directory >= 0 && follower->directory_watch == NO_WATCH) ||
	       (file->fd >= 0 && follower->file_watch == NO_WATCH);
}

static void open_map(struct follower *follower)
{
	follower->should_open = false;
	if (!jit_process_open_map(&follower->process))
		return;
	unwatch_file(follower);
	follower->file_watch = watch(follower->jit, follower->process.file.fd, IN_MODIFY);
	follower->should_read = true;
}

static void catch_up(struct follower *follower)
{
	open_map(follower);
	jit_process_catch_up(&follower->process);
}

static struct follower *add_follower(struct jit *jit, uint64_t space)
{
	struct follower *follower = xzalloc(sizeof(*follower));

	*follower = (struct follower){ .jit = jit, .space = space, .file_watch = NO_WATCH };
	list_add(&jit->followers, follower);
	return follower;
}

static void remove_pages(struct follower *follower)
{
	struct jit *jit = follower->jit;

	if (!follower->has_pages)
		return;
	for (size_t i = 0; i < jit->followers.count; i++)
		if (jit->followers.items[i]->borrows_pages && jit->followers.items[i] != follower)
			write_pages(jit->followers.items[i]);
	jit_code_clear(&follower->process.code);
	jit_code_flush(&follower->process.code, write_page, follower);
	write_page(follower, JIT_COPIED_PAGE, NULL);
	follower->has_pages = false;
}

static void remove_follower(struct jit *jit, struct follower *follower)
{
	size_t kept = 0;

	jit_process_warn_of_runtime(&follower->process);
	remove_pages(follower);
	unwatch_file(follower);
	jit_process_free(&follower->process);
	for (size_t i = 0; i < jit->followers.count; i++)
		if (jit->followers.items[i] != follower)
			jit->followers.items[kept++] = jit->followers.items[i];
	jit->followers.count = kept;
	free(follower);
}

static struct follower *find_pid(const struct jit *jit, pid_t pid)
{
	for (size_t i = 0; i < jit->followers.count; i++)
		if (jit->followers.items[i]->process.file.pid == pid)
			return jit->followers.items[i];
	return NULL;
}

static struct follower *find_space(const struct jit *jit, uint64_t space)
{
	for (size_t i = 0; i < jit->followers.count; i++)
		if (jit->followers.items[i]->space == space)
			return jit->followers.items[i];
	return NULL;
}

static void follow_running(struct jit *jit, pid_t pid, uint64_t space, bool was_forked)
{
	struct follower *follower = add_follower(jit, space);

	jit_process_meet(&follower->process, &jit->findings, pid);
	follower->borrows_pages = was_forked;
	watch_directory(follower);
	catch_up(follower);
}

static void follow_child(struct jit *jit, const struct jit_event *event)
{
	struct follower *parent = find_space(jit, event->parent_space), *child;

	if (parent) {
		catch_up(parent);
		write_pages(parent);
	}
	child = add_follower(jit, event->space);
	jit_process_fork(&child->process, &jit->findings, event, parent ? &parent->process : NULL);
	child->borrows_pages = true;
	child->borrows_until = monotonic_ns() + BORROW_NS;
	watch_directory(child);
}

static void follow_exec(struct follower *follower, const struct jit_event *event)
{
	remove_pages(follower);
	follower->space = event->space;
	follower->borrows_pages = false;
	jit_process_exec(&follower->process, event);
	watch_directory(follower);
	follower->should_read = true;
}

static void take_event_of_follower(struct jit *jit, struct follower *follower,
				   const struct jit_event *event)
{
	if (event->kind == JIT_EVENT_EXIT) {
		catch_up(follower);
		remove_follower(jit, follower);
		return;
	}
	if (event->kind == JIT_EVENT_EXEC)
		follow_exec(follower, event);
	else
		jit_process_examine(&follower->process);
	watch_directory(follower);
	/* Python may yet turn its map on, so it is judged when it ends. */
	if (follower->process.runtime.kind != RUNTIME_PYTHON)
		jit_process_warn_of_runtime(&follower->process);
}

static int take_event(void *context, void *data, size_t size __maybe_unused)
{
	const struct jit_event *event = data;
	struct jit *jit = context;
	struct follower *follower = find_pid(jit, (pid_t)event->pid);

	/* One thread's sample can be reported after another's exec. */
	if (follower && event->space < follower->space)
		return 0;
	if (follower && (event->space == follower->space ? event->kind != JIT_EVENT_FORK
							 : event->kind == JIT_EVENT_EXEC)) {
		take_event_of_follower(jit, follower, event);
		return 0;
	}
	/* The event that ended it was lost. */
	if (follower)
		remove_follower(jit, follower);
	if (event->kind == JIT_EVENT_FORK)
		follow_child(jit, event);
	else if (event->kind != JIT_EVENT_EXIT)
		follow_running(jit, (pid_t)event->pid, event->space, event->parent_space);
	return 0;
}

static void listen_to_files(struct jit *jit, bool listens)
{
	if (listens != jit->is_listening)
		epoll_ctl(jit->epoll, listens ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, jit->inotify,
			  &(struct epoll_event){ .events = EPOLLIN });
	jit->is_listening = listens;
}

int jit_start(struct jit *jit, int epoll)
{
	struct programs *programs = gate_programs(jit->gate);
	struct epoll_event readable = { .events = EPOLLIN };

	jit->epoll = epoll;
	jit->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	jit->events = ring_buffer__new(bpf_map__fd(programs->maps.walk_jit_events), take_event, jit,
				       NULL);
	if (!jit->events ||
	    epoll_ctl(epoll, EPOLL_CTL_ADD, ring_buffer__epoll_fd(jit->events), &readable))
		return fail_bpf("map the events of processes with perf maps");
	if (gate_attach(jit->gate, programs->progs.perfgate_jit_exit) ||
	    gate_attach(jit->gate, programs->progs.perfgate_jit_exec))
		return -1;
	return gate_attach(jit->gate, programs->progs.perfgate_jit_fork);
}

void jit_follow(struct jit *jit, const struct target *target)
{
	struct programs *programs = gate_programs(jit->gate);
	struct jit_state *state = &programs->bss->jit_state;
	struct ints pids __cleanup(ints_free) = {};

	list_processes(target, &pids);
	for (size_t i = 0; i < pids.count; i++) {
		struct jit_space space = {
			.number = __atomic_add_fetch(&state->last_space, 1, __ATOMIC_SEQ_CST),
		};

		if (!bpf_map_update_elem(bpf_map__fd(programs->maps.walk_jit_pids), &pids.items[i],
					 &space, BPF_NOEXIST))
			follow_running(jit, pids.items[i], space.number, false);
		else if (errno != EEXIST)
			__atomic_add_fetch(&state->refusals, 1, __ATOMIC_SEQ_CST);
	}
	jit_serve(jit);
}

static void take_notification(struct jit *jit, const struct inotify_event *event)
{
	const char *number = event->len ? text_after(event->name, "perf-") : NULL;
	pid_t own_pid = number ? (pid_t)strtol(number, NULL, 10) : 0;
	bool overflowed = event->mask & IN_Q_OVERFLOW;

	for (size_t i = 0; i < jit->followers.count; i++) {
		struct follower *follower = jit->followers.items[i];

		follower->should_open |= overflowed || follower->process.file.own_pid == own_pid;
		follower->should_read |= overflowed || follower->file_watch == event->wd;
		/* Two containers that share /tmp can share a map's name, and so its watch. */
		if (event->mask & IN_IGNORED && follower->file_watch == event->wd)
			follower->file_watch = NO_WATCH;
	}
}

static void take_notifications(struct jit *jit)
{
	union {
		struct inotify_event aligned;
		char bytes[16 << 10];
	} buffer;
	ssize_t size;

	do {
		size = read(jit->inotify, buffer.bytes, sizeof(buffer));
		for (ssize_t at = 0; at < size;) {
			const struct inotify_event *event = (const void *)(buffer.bytes + at);

			take_notification(jit, event);
			at += (ssize_t)(sizeof(*event) + event->len);
			jit->quiet_until = monotonic_ns() + QUIET_NS;
		}
	} while (size > (ssize_t)sizeof(buffer) / 2);
}

/* Returns how long it may wait for its next turn, unless it is woken. */
static uint64_t serve_follower(struct follower *follower)
{
	bool is_polled = lacks_watch(follower);

	if (follower->should_open || is_polled)
		open_map(follower);
	if (follower->should_read || is_polled)
		follower->should_read = jit_process_read(&follower->process);
	if (follower->borrows_pages && !follower->process.has_lines && !follower->should_read &&
	    ms_until(follower->borrows_until))
		return BORROW_NS;
	write_pages(follower);
	if (follower->should_read)
		return 0;
	return lacks_watch(follower) ? POLL_NS : NEVER;
}

uint64_t jit_serve(struct jit *jit)
{
	uint64_t wait = NEVER, now;

	/* Events last: lines that were written after an exec must not be taken for the old program's. */
	take_notifications(jit);
	ring_buffer__consume(jit->events);
	for (size_t i = 0; i < jit->followers.count; i++) {
		uint64_t its_wait = serve_follower(jit->followers.items[i]);

		wait = MIN(wait, its_wait);
	}
	now = monotonic_ns();
	listen_to_files(jit, now >= jit->quiet_until);
	return MIN(wait == NEVER ? NEVER : now + wait,
		   jit->is_listening ? NEVER : jit->quiet_until);
}

static void warn_of_limits(const struct jit *jit)
{
	const struct jit_findings *findings = &jit->findings;
	uint64_t refusals = gate_programs(jit->gate)->bss->jit_state.refusals;

	if (refusals)
		diag_warn("jit:NAME follows %d processes at once, and turned one away %" PRIu64
			  " time%s\n  their samples in generated code are undecided; record fewer",
			  MAX_JIT_PROCESSES, refusals, plural(refusals));
	if (jit->nr_refused_pages)
		diag_warn("jit:NAME has room for %d MiB of generated code, and left out %" PRIu64
			  " page%s\n  samples there are undecided; record fewer processes",
			  MAX_JIT_PAGES / 256, jit->nr_refused_pages,
			  plural(jit->nr_refused_pages));
	if (findings->nr_crowded_out)
		diag_warn("jit:NAME keeps %d lines for each process, and forgot %" PRIu64
			  "\n  samples in their code are undecided; start the program again",
			  MAX_JIT_RANGES, findings->nr_crowded_out);
	if (findings->nr_oversized)
		diag_warn(
			"skipped %" PRIu64
			" line%s of a perf map, for being over %d bytes long or listing over %d MiB\n  samples in that code are undecided",
			findings->nr_oversized, plural(findings->nr_oversized), MAX_PERF_MAP_LINE,
			MAX_PERF_MAP_CODE >> 20);
}

void jit_conclude(struct jit *jit, struct strings *lines)
{
	jit_serve(jit);
	for (size_t i = 0; i < jit->followers.count; i++) {
		catch_up(jit->followers.items[i]);
		jit_process_warn_of_runtime(&jit->followers.items[i]->process);
	}
	warn_of_limits(jit);
	if (!jit->findings.nr_lines) {
		diag_warn(
			"no recorded process wrote a /tmp/perf-PID.map, so jit:NAME matched nothing\n"
			"  run Python 3.12 or later with -X perf, or node with --perf-basic-prof --interpreted-frames-native-stack --no-turbo-inlining");
		return;
	}
	jit_names_warn_of_unmatched(&jit->findings.names);
	jit_names_describe(&jit->findings.names, lines);
}

void jit_free(struct jit *jit)
{
	if (!jit)
		return;
	for (size_t i = 0; i < jit->followers.count; i++) {
		jit_process_free(&jit->followers.items[i]->process);
		free(jit->followers.items[i]);
	}
	free(jit->followers.items);
	ring_buffer__free(jit->events);
	close_fd(&jit->inotify);
	jit_names_free(&jit->findings.names);
	strings_free(&jit->findings.problems);
	free(jit);
}
