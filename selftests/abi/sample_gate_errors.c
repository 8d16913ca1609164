// SPDX-License-Identifier: GPL-2.0-only
/* Each refusal has its errno, and changes nothing. */
#define _GNU_SOURCE
#include <glob.h>
#include <net/if.h>
#include <sys/resource.h>

#include "sample_gate.h"

/* After refusing @arg the event still samples and can be bound. */
static void check_refused(struct __test_metadata *_metadata,
			  const struct perf_event_sample_gate *arg, int error)
{
	struct event event = event_open(breakpoint_attr());
	struct maps good = maps_new();
	int free_fd = next_fd(), gate;

	EXPECT_EQ(-error, gate_bind(event.fd, arg));
	EXPECT_EQ(free_fd, next_fd());
	EXPECT_EQ(3, samples_of(&event, 3));

	gate = gate_new(&event, &good.arg);
	EXPECT_EQ(0, samples_of(&event, 5));
	EXPECT_EQ(5, dropped(gate));
	close(gate);
	event_close(&event);
}

static void check_released(struct __test_metadata *_metadata, struct maps *maps)
{
	__u32 array_id = object_id(maps->arg.map_fd), task_id = object_id(maps->arg.task_map_fd);

	maps_close_array(maps);
	close(maps->arg.task_map_fd);
	EXPECT_TRUE(map_released(array_id));
	EXPECT_TRUE(map_released(task_id));
}

/* Try @array and then @task_map, each beside a good map that must not stay held. */
static void check_bad_maps(struct __test_metadata *_metadata, int array, int task_map, int error)
{
	struct maps maps = maps_new();
	struct perf_event_sample_gate arg = maps.arg;

	arg.map_fd = array;
	check_refused(_metadata, &arg, error);

	arg = maps.arg;
	arg.task_map_fd = task_map;
	check_refused(_metadata, &arg, error);
	check_released(_metadata, &maps);
}

/* The same for two maps, which must go when they are closed. */
static void check_bad_own_maps(struct __test_metadata *_metadata, int array, int task_map,
			       int error)
{
	__u32 array_id = object_id(array), task_id = object_id(task_map);

	check_bad_maps(_metadata, array, task_map, error);
	close(array);
	close(task_map);
	EXPECT_TRUE(map_released(array_id));
	EXPECT_TRUE(map_released(task_id));
}

TEST_F(gate, efault_unreadable_argument)
{
	size_t size = getpagesize();
	char *pages = mmap(NULL, 2 * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(mprotect(pages + size, size, PROT_NONE));
	check_refused(_metadata, NULL, EFAULT);
	check_refused(_metadata, (void *)(pages + size - 8), EFAULT);
}

TEST_F(gate, einval_unknown_flag)
{
	struct event event = event_open(breakpoint_attr());

	for (int bit = 1; bit < 32; bit++) {
		self->maps.arg.flags = 1U << bit;
		EXPECT_EQ(-EINVAL, gate_bind(event.fd, &self->maps.arg));
	}
	check_refused(_metadata, &self->maps.arg, EINVAL);
	check_released(_metadata, &self->maps);
}

TEST_F(gate, eopnotsupp_counting_event)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;

	attr.sample_period = 0;
	event = event_open(attr);
	EXPECT_EQ(-EOPNOTSUPP, gate_bind(event.fd, &self->maps.arg));
	hit(3);
	EXPECT_EQ(3, event_count(&event));
	check_released(_metadata, &self->maps);
}

TEST_F(gate, eopnotsupp_bpf_output)
{
	struct event event =
		event_open(sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT));

	EXPECT_EQ(-EOPNOTSUPP, gate_bind(event.fd, &self->maps.arg));
	check_released(_metadata, &self->maps);
}

TEST_F(gate, eexist_second_gate)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	struct maps second = maps_new();
	int free_fd = next_fd();

	hit(3);
	set_word(&second, 0);
	EXPECT_EQ(-EEXIST, gate_bind(event.fd, &second.arg));
	EXPECT_EQ(-EEXIST, gate_bind(event.fd, &self->maps.arg));
	EXPECT_EQ(free_fd, next_fd());
	EXPECT_EQ(0, samples_of(&event, 5));
	EXPECT_EQ(3 + 5, dropped(gate));
	check_released(_metadata, &second);
}

TEST_F(gate, ebadf_descriptor_not_open)
{
	check_bad_maps(_metadata, 999, 999, EBADF);
	/* Only -1 means no task map, and the array is not optional. */
	check_bad_maps(_metadata, -1, -2, EBADF);
}

/* The ioctl reserves this number for the gate before it looks at the maps. */
TEST_F(gate, ebadf_next_free_descriptor)
{
	struct event event = event_open(breakpoint_attr());

	self->maps.arg.map_fd = next_fd();
	EXPECT_EQ(-EBADF, gate_bind(event.fd, &self->maps.arg));
}

TEST_F(gate, ebadfd_not_a_map)
{
	int file = must(open("/dev/null", O_RDWR));
	int program = adder_new(array_new(VALUE_INT, 1, 0), 1, true);

	check_bad_maps(_metadata, file, file, EBADFD);
	check_bad_maps(_metadata, program, program, EBADFD);
}

TEST_F(gate, ebadfd_wrong_type)
{
	check_bad_own_maps(_metadata, task_map_new(VALUE_INT, 0), array_new(VALUE_INT, 1, 0),
			   EBADFD);
	check_bad_own_maps(_metadata, map_new(BPF_MAP_TYPE_PERCPU_ARRAY, VALUE_INT, 1, 0),
			   map_new(BPF_MAP_TYPE_SK_STORAGE, VALUE_INT, 0, BPF_F_NO_PREALLOC),
			   EBADFD);
	check_bad_own_maps(_metadata, map_new(BPF_MAP_TYPE_HASH, VALUE_INT, 1, 0),
			   map_new(BPF_MAP_TYPE_HASH, VALUE_INT, 1, 0), EBADFD);
}

/* Write "ID" to a control file of netdevsim, which then adds or removes that device. */
static bool netdevsim_control(const char *path, int id)
{
	int fd = open(path, O_WRONLY);
	bool done = fd >= 0 && dprintf(fd, "%d", id) > 0;

	close(fd);
	return done;
}

static int offloaded_array_new(int device)
{
	union bpf_attr attr;
	char pattern[64];
	glob_t links;

	snprintf(pattern, sizeof(pattern), "/sys/bus/netdevsim/devices/netdevsim%d/net/*", device);
	if (glob(pattern, 0, NULL, &links))
		return -1;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = sizeof(int);
	attr.value_size = sizeof(__s32);
	attr.max_entries = 2;
	attr.map_ifindex = if_nametoindex(strrchr(links.gl_pathv[0], '/') + 1);
	globfree(&links);
	return attr.map_ifindex ? sys_bpf(BPF_MAP_CREATE, &attr) : -1;
}

TEST_F(gate, ebadfd_offloaded_array)
{
	struct event event = event_open(breakpoint_attr());
	int result;

	if (!netdevsim_control("/sys/bus/netdevsim/new_device", getpid()))
		SKIP(return, "no netdevsim");

	/* Nothing may end the test before the device is gone again. */
	self->maps.arg.map_fd = offloaded_array_new(getpid());
	result = gate_bind(event.fd, &self->maps.arg);
	ASSERT_TRUE(netdevsim_control("/sys/bus/netdevsim/del_device", getpid()));

	ASSERT_GE(self->maps.arg.map_fd, 0);
	EXPECT_EQ(-EBADFD, result);
	EXPECT_EQ(3, samples_of(&event, 3));
}

TEST_F(gate, eperm_write_only)
{
	/* Task storage cannot be created write-only. */
	int task_map = task_map_new(VALUE_INT, 0);
	int write_only = must(map_open(object_id(task_map), BPF_F_WRONLY));

	close(task_map);
	check_bad_own_maps(_metadata, array_new(VALUE_INT, 1, BPF_F_WRONLY), write_only, EPERM);
}

TEST_F(gate, eproto_spin_lock)
{
	check_bad_own_maps(_metadata, array_new(VALUE_WITH_LOCK, 1, 0),
			   task_map_new(VALUE_WITH_LOCK, 0), EPROTO);
}

TEST_F(gate, eproto_kernel_pointer)
{
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		SKIP(return, "the kernel has no BTF");

	check_bad_own_maps(_metadata, array_new(VALUE_WITH_KPTR, 1, 0),
			   task_map_new(VALUE_WITH_KPTR, 0), EPROTO);
}

/* Task storage cannot hold one. */
TEST_F(gate, eproto_timer)
{
	self->maps.arg.map_fd = array_new(VALUE_WITH_TIMER, 1, 0);
	check_refused(_metadata, &self->maps.arg, EPROTO);
}

TEST_F(gate, emsgsize_short_value)
{
	check_bad_own_maps(_metadata, array_new(VALUE_SHORT, 1, 0), task_map_new(VALUE_SHORT, 0),
			   EMSGSIZE);
}

TEST_F(gate, e2big_index)
{
	static const __u32 indices[] = { NR_WORDS, 1U << 29, 1U << 31, UINT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(indices); i++) {
		self->maps.arg.index = indices[i];
		check_refused(_metadata, &self->maps.arg, E2BIG);
	}
	check_released(_metadata, &self->maps);
}

TEST_F(gate, emfile_no_descriptor_left)
{
	struct event event = event_open(breakpoint_attr());
	struct rlimit limit, none;
	int result;

	must(getrlimit(RLIMIT_NOFILE, &limit));
	none = (struct rlimit){ next_fd(), limit.rlim_max };
	must(setrlimit(RLIMIT_NOFILE, &none));
	result = gate_bind(event.fd, &self->maps.arg);
	must(setrlimit(RLIMIT_NOFILE, &limit));

	EXPECT_EQ(-EMFILE, result);
	EXPECT_EQ(3, samples_of(&event, 3));
	check_released(_metadata, &self->maps);
}

TEST_HARNESS_MAIN
