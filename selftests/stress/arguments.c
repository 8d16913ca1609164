// SPDX-License-Identifier: GPL-2.0-only
/* Random arguments, each with a known outcome, and a 32-bit caller. */
#include "compat.h"
#include "probe.h"

#define CALLS 200
#define NR_ODD_FDS 10

static int odd_fds[NR_ODD_FDS];

/* None of these will do for any field. */
static void open_odd_fds(const struct perf_event_sample_gate *good)
{
	struct perf_event_attr counting = { .size = sizeof(counting), .type = PERF_TYPE_SOFTWARE };
	struct perf_event_attr dummy = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	const int fds[NR_ODD_FDS] = {
		make_map(BPF_MAP_TYPE_ARRAY, VALUE_SHORT, 0),
		make_map(BPF_MAP_TYPE_ARRAY, VALUE_WITH_LOCK, 0),
		make_map(BPF_MAP_TYPE_ARRAY, VALUE_INT, BPF_F_WRONLY),
		make_map(BPF_MAP_TYPE_TASK_STORAGE, VALUE_SHORT, BPF_F_NO_PREALLOC),
		make_map(BPF_MAP_TYPE_HASH, VALUE_INT, 0),
		make_map(BPF_MAP_TYPE_PERCPU_ARRAY, VALUE_INT, 0),
		make_btf(),
		must(open("/dev/null", O_RDWR)),
		must(sys_perf_event_open(&counting, 0, -1, -1)),
		must_bind(must(sys_perf_event_open(&dummy, 0, -1, -1)), good),
	};

	memcpy(odd_fds, fds, sizeof(fds));
}

/* Not 0 or -1, and never an open descriptor. */
static __s32 odd_number(void)
{
	static const __s32 edges[] = { INT32_MIN, INT32_MAX, -2, AT_FDCWD, 1 << 16, 1 << 29 };

	if (below(2))
		return edges[below(ARRAY_SIZE(edges))];
	return (1024 + below(1 << 30)) * (below(2) ? 1 : -1);
}

/* Mostly @good. @misplaced is right for another field. */
static int pick_fd(int good, int misplaced)
{
	switch (below(12)) {
	case 0:
		return misplaced;
	case 1:
		return odd_number();
	case 2:
	case 3:
		return odd_fds[below(NR_ODD_FDS)];
	default:
		return good;
	}
}

static bool is_documented(int err, bool on_event)
{
	switch (err) {
	case EINVAL:
	case EOPNOTSUPP:
	case EEXIST:
	case EBADF:
	case EBADFD:
	case EPERM:
	case EPROTO:
	case EMSGSIZE:
	case E2BIG:
		return true;
	default:
		return err == ENOTTY && !on_event;
	}
}

/* Returns the event's gate after the call. */
static int bind_at_random(int event, int gate, const struct perf_event_sample_gate *good)
{
	int event_fd = pick_fd(event, good->map_fd), result;
	struct perf_event_sample_gate arg;
	bool valid;

	arg.map_fd = pick_fd(good->map_fd, good->task_map_fd);
	arg.task_map_fd = below(4) ? pick_fd(good->task_map_fd, good->map_fd) : -1;
	arg.index = below(6) ? 0 : below(2) ? 1 : odd_number();
	arg.flags = below(4) ? 0 : below(2) ? PERF_SAMPLE_GATE_SHARE : 1U << below(32);
	/* With an odd descriptor that is a gate, that would be a good call. */
	if (arg.flags == PERF_SAMPLE_GATE_SHARE && arg.map_fd == odd_fds[NR_ODD_FDS - 1])
		arg.index = 1;
	valid = gate < 0 && event_fd == event && arg.map_fd == good->map_fd && !arg.index &&
		!arg.flags && (arg.task_map_fd == -1 || arg.task_map_fd == good->task_map_fd);

	result = try_bind(event_fd, &arg);
	check(valid ? result >= 0 : is_documented(-result, module_path || event_fd == event),
	      "binding %d to { %d, %u, %d, %#x } gave %d", event_fd, arg.map_fd, arg.index,
	      arg.task_map_fd, arg.flags, result);
	count(BINDS, valid);
	return valid ? result : gate;
}

/* @hole is the start of an unreadable page. */
static void call_badly(int event, char *hole)
{
	unsigned int request = module_path ? PERFGATE_IOC_BIND : PERF_EVENT_IOC_SET_SAMPLE_GATE;
	unsigned long pointers[] = { 0, -1UL, 1UL << 63,
				     (unsigned long)hole - below(_IOC_SIZE(request)) };
	int fd = engine_fd(event);

	check(ioctl(fd, request, pointers[below(ARRAY_SIZE(pointers))]) < 0 && errno == EFAULT,
	      "a bad pointer did not give EFAULT");
	request ^= 1U << (_IOC_SIZESHIFT + below(_IOC_SIZEBITS + _IOC_DIRBITS));
	check(ioctl(fd, request, hole - 64) < 0 && errno == ENOTTY, "ioctl %#x did not give ENOTTY",
	      request);
}

void round_random(void)
{
	struct perf_event_sample_gate good = shut_maps();
	int size = getpagesize(), gate = -1;
	char *pages = mmap(NULL, 2 * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct event event;

	must(pages);
	must(mprotect(pages + size, size, PROT_NONE));
	pin_to(below(nr_cpus));
	event = event_open(breakpoint_attr());
	open_odd_fds(&good);

	for (int i = 0; i < CALLS; i++) {
		if (below(8))
			gate = bind_at_random(event.fd, gate, &good);
		else
			call_badly(event.fd, pages + size);
		probe(&event, NULL, gate);
		if (gate >= 0 && !below(3)) {
			must(close(gate));
			gate = -1;
		}
		count(STEPS, 1);
	}
}

static pid_t compat_start(int event, int socket)
{
	struct perf_event_sample_gate arg = shut_maps();
	pid_t pid = must(fork());

	if (pid)
		return pid;

	must(dup2(socket, COMPAT_SOCKET));
	must(dup2(event, COMPAT_EVENT));
	must(dup2(arg.map_fd, COMPAT_ARRAY));
	must(dup2(arg.task_map_fd, COMPAT_TASK_MAP));
	if (module_path)
		must(dup2(engine_fd(event), COMPAT_DEVICE));
	execl(compat_path, compat_path, NULL);
	fail("cannot run %s: %m", compat_path);
}

void round_compat(void)
{
	struct event event;
	__u64 dropped = 0;
	int pair[2], gate;
	pid_t pid;

	pin_to(below(nr_cpus));
	event = event_open(breakpoint_attr());
	must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair));
	pid = compat_start(event.fd, pair[1]);
	close(pair[1]);

	check(read(pair[0], &gate, sizeof(gate)) == sizeof(gate), "the 32-bit caller gave up");
	check(gate >= 0, "the 32-bit caller cannot bind: %s", strerror(-gate));
	check(!samples_of(&event, HITS), "a sample came through a shut gate");
	must(write(pair[0], "", 1));
	must(read(pair[0], &dropped, sizeof(dropped)));
	check(dropped == HITS, "the 32-bit caller read %llu drops of %d", dropped, HITS);
	check(!reap(pid), "the 32-bit caller failed");
	probe(&event, NULL, -1);
	count(BINDS, 1);
	count(DROPPED, HITS);
	count(BALANCED, HITS);
	count(STEPS, 1);
}
