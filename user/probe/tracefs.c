// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "probe/tracefs.h"
#include "util/diag.h"
#include "util/helper.h"
#include "util/perf_event.h"
#include "util/socket.h"
#include "util/text.h"

#define GROUP_PREFIX "perfgate_"
#define DEFINITIONS "dynamic_events"
/* An event's name has the gate's id too, since kprobe_profile leaves out the group. */
#define EVENT GROUP_PREFIX "%1$u/g%1$u_%2$s"
#define SET "set%u"
/* Suits any instruction set. */
#define LATCH_OFFSET 8L
#define MAX_RETRY_US 200000
#define PROC_PID_INIT_INO 0xeffffffcU

struct tracefs {
	uint32_t gate_id;
	int root;
	int definitions;
	/* The file of each set's first probe; see set_is_idle(). */
	int latch;
	unsigned int nr_sets;
	pid_t guardian;
	/* The guardian acts when this is closed. */
	int guardian_socket;
	bool guardian_has_events;
};

static int open_root(void)
{
	int root = open("/sys/kernel/tracing/events/..", O_PATH | O_DIRECTORY | O_CLOEXEC);
	int context __close = -1;

	if (root >= 0)
		return root;
	/* A mount that is attached nowhere, and goes with its descriptor. */
	context = fsopen("tracefs", FSOPEN_CLOEXEC);
	if (context < 0 || fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -1;
	return fsmount(context, FSMOUNT_CLOEXEC, 0);
}

static int write_command(const struct tracefs *tracefs, const char *command)
{
	return write(tracefs->definitions, command, strlen(command)) < 0 ? -1 : 0;
}

static int event_id(const struct tracefs *tracefs, uint32_t gate_id, const char *event)
{
	char *path __free = xformat("events/" EVENT "/id", gate_id, event);
	int file __close = openat(tracefs->root, path, O_RDONLY | O_CLOEXEC);
	char text[16] = {};

	if (file < 0 || read(file, text, sizeof(text) - 1) < 0)
		return -1;
	return (int)strtol(text, NULL, 10);
}

static int set_id(const struct tracefs *tracefs, uint32_t gate_id, unsigned int set)
{
	char *event __free = xformat(SET, set);

	return event_id(tracefs, gate_id, event);
}

static bool lacks_resources(void)
{
	return errno == EMFILE || errno == ENFILE || errno == ENOMEM;
}

/*
 * Asked to remove an event of many uprobes while it is in use, most kernels free the probes and
 * crash at the next hit. None says whether it is in use, so each set starts with a probe in a file
 * that is later emptied. The event can then be opened only for as long as someone has it open.
 */
static bool set_is_idle(int id)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .config = id };
	int event __close = perf_event_open_disabled(attr, 0, -1);

	/* EINTR means that it is enabled in tracefs. */
	return event < 0 && errno != EINTR && !lacks_resources();
}

/* Returns false if it is still in use. */
static bool remove_group(const struct tracefs *tracefs, uint32_t gate_id)
{
	char command[64];
	int id;

	for (unsigned int set = 0; (id = set_id(tracefs, gate_id, set)) >= 0; set++)
		if (!set_is_idle(id))
			return false;
	if (lacks_resources())
		return false;
	snprintf(command, sizeof(command), "-:" GROUP_PREFIX "%u/\n", gate_id);
	return !write_command(tracefs, command) || errno != EBUSY;
}

int tracefs_seal(const struct tracefs *tracefs)
{
	return ftruncate(tracefs->latch, 0);
}

static FILE *open_to_read(const struct tracefs *tracefs, const char *path)
{
	int fd = openat(tracefs->root, path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? NULL : fdopen(fd, "r");
}

/* Remove the groups of earlier runs in which the guardian was killed too. */
static void remove_orphans(const struct tracefs *tracefs)
{
	FILE *definitions __fclose = open_to_read(tracefs, DEFINITIONS);
	struct ints groups __cleanup(ints_free) = {};
	char *line __free = NULL;
	size_t size = 0;

	while (definitions && getline(&line, &size, definitions) > 0) {
		const char *number = text_after(line + strcspn(line, ":"), ":" GROUP_PREFIX);
		long id;

		line[strcspn(line, "/")] = '\0';
		if (number && text_to_number(number, INT_MAX, &id) &&
		    !ints_contain(&groups, (int)id))
			list_add(&groups, (int)id);
	}
	for (size_t i = 0; i < groups.count; i++) {
		int map __close = bpf_map_get_fd_by_id(groups.items[i]);

		if (map < 0 && errno == ENOENT)
			remove_group(tracefs, groups.items[i]);
	}
}

/* Its own session and name keep it clear of what kills perfgate. */
static _Noreturn void guard(struct tracefs *tracefs, int guardian_socket)
{
	int kept[] = { tracefs->root, tracefs->definitions, tracefs->latch };
	useconds_t pause = 1000;

	setsid();
	prctl(PR_SET_NAME, "gate-guardian");
	helper_close_all_but(guardian_socket, &(struct ints){ kept, ARRAY_SIZE(kept) });
	if (chdir("/") == 0)
		while (poll(&(struct pollfd){ guardian_socket, 0, 0 }, 1, -1) < 0 && errno == EINTR)
			;
	/* This also closes the descriptors that were parked in the socket. */
	close(guardian_socket);
	tracefs_seal(tracefs);
	/* If perfgate was killed, perf holds the events until its file is finished. */
	while (!remove_group(tracefs, tracefs->gate_id)) {
		usleep(pause);
		if (pause < MAX_RETRY_US)
			pause *= 2;
	}
	_exit(0);
}

static int start_guardian(struct tracefs *tracefs)
{
	int ends[2];

	tracefs->latch = memfd_create("perfgate-latch", MFD_CLOEXEC);
	if (tracefs->latch < 0 || ftruncate(tracefs->latch, 2 * LATCH_OFFSET) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	tracefs->guardian = fork();
	if (!tracefs->guardian)
		guard(tracefs, ends[0]);
	close_fd(&ends[0]);
	tracefs->guardian_socket = ends[1];
	return tracefs->guardian < 0 ? -1 : 0;
}

struct tracefs *tracefs_new(void)
{
	struct tracefs *tracefs = xzalloc(sizeof(*tracefs));

	*tracefs = (struct tracefs){
		.root = -1, .definitions = -1, .latch = -1, .guardian_socket = -1
	};
	return tracefs;
}

int tracefs_open(struct tracefs *tracefs, uint32_t gate_id)
{
	if (tracefs->guardian > 0)
		return 0;
	tracefs->gate_id = gate_id;
	tracefs->root = open_root();
	/* Never O_TRUNC, which removes everybody's probes. */
	if (tracefs->root >= 0)
		tracefs->definitions =
			openat(tracefs->root, DEFINITIONS, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (tracefs->definitions >= 0 && !start_guardian(tracefs)) {
		remove_orphans(tracefs);
		return 0;
	}
	if (errno == EMFILE || errno == ENFILE)
		return fail_bpf("define probes in tracefs");
	if (errno == ENOENT || errno == ENODEV)
		return fail(
			"this kernel cannot probe functions: it has no probe events\n"
			"  boot one with CONFIG_UPROBE_EVENTS and CONFIG_KPROBE_EVENTS, or gate a system call");
	return fail("cannot define probes in tracefs: %s\n"
		    "  gating a function needs root (sudo), and a writable /sys/kernel/tracing",
		    strerror(errno));
}

void tracefs_hand_to_guardian(struct tracefs *tracefs, const struct ints *fds)
{
	struct stat space;

	/* In a container, our exit may kill the guardian before it has finished. */
	if (tracefs->guardian > 0 && fds->count <= SCM_MAX_FD &&
	    !stat("/proc/self/ns/pid", &space) && space.st_ino == PROC_PID_INIT_INO)
		tracefs->guardian_has_events = !socket_send(tracefs->guardian_socket, 0, fds);
}

void tracefs_free(struct tracefs *tracefs)
{
	/* If someone else is using the probes, the guardian stays until they have finished. */
	if (tracefs->guardian > 0 && !tracefs->guardian_has_events && !tracefs_seal(tracefs) &&
	    remove_group(tracefs, tracefs->gate_id)) {
		kill(tracefs->guardian, SIGKILL);
		waitpid(tracefs->guardian, NULL, 0);
	}
	close_fd(&tracefs->guardian_socket);
	close_fd(&tracefs->definitions);
	close_fd(&tracefs->latch);
	close_fd(&tracefs->root);
	free(tracefs);
}

static int define_uprobe(struct tracefs *tracefs, unsigned int set, int file_fd, uint64_t offset,
			 uint64_t semaphore_offset)
{
	char *event __free = xformat(SET, set);
	/* By descriptor: the file's name may hold spaces, or by now mean another file. */
	char *command __free =
		xformat("p:" EVENT " /proc/self/fd/%3$d:0x%4$" PRIx64 "(0x%5$" PRIx64 ")\n",
			tracefs->gate_id, event, file_fd, offset, semaphore_offset);

	return write_command(tracefs, command);
}

int tracefs_add_uprobe(struct tracefs *tracefs, unsigned int set, int file_fd, uint64_t offset,
		       uint64_t semaphore_offset)
{
	for (; tracefs->nr_sets <= set; tracefs->nr_sets++)
		if (define_uprobe(tracefs, tracefs->nr_sets, tracefs->latch, LATCH_OFFSET, 0))
			return -1;
	return define_uprobe(tracefs, set, file_fd, offset, semaphore_offset);
}

int tracefs_add_kprobe(struct tracefs *tracefs, const char *event, const char *place, int instances)
{
	char *kind __free = instances ? xformat("r%d", instances) : xstrdup("p");
	char *command __free =
		xformat("%3$s:" EVENT " %4$s\n", tracefs->gate_id, event, kind, place);

	return write_command(tracefs, command);
}

FILE *tracefs_list_events(void)
{
	int root __close = open_root();

	return open_to_read(&(struct tracefs){ .root = root }, "available_events");
}

uint64_t tracefs_missed_kprobes(const struct tracefs *tracefs)
{
	FILE *profile __fclose = open_to_read(tracefs, "kprobe_profile");
	char *ours __free = xformat("g%u_", tracefs->gate_id);
	char *line __free = NULL;
	uint64_t missed = 0;
	size_t size = 0;

	/* Each line is a name, its hits and its misses. */
	while (profile && getline(&line, &size, profile) > 0)
		if (text_after(line + strspn(line, " "), ours))
			missed += strtoull(strrchr(line, ' ') ?: "", NULL, 10);
	return missed;
}

int tracefs_event_id(const struct tracefs *tracefs, const char *event)
{
	return event_id(tracefs, tracefs->gate_id, event);
}

int tracefs_set_id(const struct tracefs *tracefs, unsigned int set)
{
	return set_id(tracefs, tracefs->gate_id, set);
}
