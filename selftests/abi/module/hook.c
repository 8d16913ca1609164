// SPDX-License-Identifier: GPL-2.0-only
/* The module's life, and its ftrace hook's. These change the whole system, so need a guest. */
#include "sample_gate.h"

#define TRACING "/sys/kernel/tracing/"
#define FTRACE_ENABLED "/proc/sys/kernel/ftrace_enabled"
#define NO_GUEST "runs only under selftests/vm/run"

static bool in_guest(void)
{
	return getenv("PERFGATE_GUEST");
}

static int lines_with(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	char line[512];
	int count = 0;

	must(file ? 0 : -1);
	while (fgets(line, sizeof(line), file))
		count += !!strstr(line, text);
	fclose(file);
	return count;
}

static int hooked_functions(void)
{
	return lines_with(TRACING "enabled_functions", "perf_event_output_");
}

/* Returns 0 or a negative errno. */
static int write_file(const char *path, const char *text)
{
	int fd = must(open(path, O_WRONLY | O_TRUNC));
	int err = write(fd, text, strlen(text)) < 0 ? -errno : 0;

	close(fd);
	return err;
}

static int unload(void)
{
	return syscall(__NR_delete_module, "perfgate", O_NONBLOCK) ? -errno : 0;
}

TEST_F(gate, installed_from_the_first_gate_to_the_last)
{
	struct event first = event_open(breakpoint_attr()), second = event_open(breakpoint_attr());
	int first_gate, second_gate;

	if (!in_guest())
		SKIP(return, NO_GUEST);

	EXPECT_EQ(0, hooked_functions());
	first_gate = gate_new(&first, &self->maps.arg);
	second_gate = gate_new(&second, &self->maps.arg);
	EXPECT_EQ(2, hooked_functions());

	/* A refused gate is not one to count, coming or going. */
	EXPECT_EQ(-EEXIST, gate_bind(first.fd, &self->maps.arg));
	close(first_gate);
	EXPECT_EQ(2, hooked_functions());
	EXPECT_EQ(0, samples_of(&second, 3));

	close(second_gate);
	EXPECT_EQ(0, hooked_functions());
	self->maps.arg.index = NR_WORDS;
	EXPECT_EQ(-E2BIG, gate_bind(first.fd, &self->maps.arg));
	EXPECT_EQ(0, hooked_functions());
}

TEST_F(gate, unloads_only_without_gates)
{
	__u32 array_id = object_id(self->maps.arg.map_fd);
	struct event event = event_open(breakpoint_attr());
	struct maps maps = maps_new();
	int image, gate;

	if (!in_guest())
		SKIP(return, NO_GUEST);

	image = must(open("/run/perfgate.ko", O_RDONLY));
	gate = gate_new(&event, &self->maps.arg);
	maps_close_array(&self->maps);
	close(module_device);
	module_device = -1;
	ASSERT_EQ(-EWOULDBLOCK, unload());
	EXPECT_EQ(0, samples_of(&event, 3));

	/* At once, while the gate still waits for its grace period. */
	close(gate);
	ASSERT_EQ(0, unload());
	EXPECT_EQ(-1, access(PERFGATE_DEVICE, F_OK));
	EXPECT_EQ(0, hooked_functions());
	EXPECT_TRUE(map_released(array_id));
	EXPECT_EQ(5, samples_of(&event, 5));

	must(syscall(__NR_finit_module, image, "", 0));
	gate = gate_new(&event, &maps.arg);
	EXPECT_EQ(0, samples_of(&event, 7));
	EXPECT_EQ(7, dropped(gate));
}

TEST_F(gate, ebusy_with_ftrace_switched_off)
{
	struct event event = event_open(breakpoint_attr());
	int result;

	if (!in_guest())
		SKIP(return, NO_GUEST);

	ASSERT_EQ(0, write_file(FTRACE_ENABLED, "0"));
	result = gate_bind(event.fd, &self->maps.arg);
	ASSERT_EQ(0, write_file(FTRACE_ENABLED, "1"));
	EXPECT_EQ(-EBUSY, result);
	EXPECT_EQ(3, samples_of(&event, 3));

	gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&event, 3));
}

TEST_F(gate, keeps_ftrace_switched_on)
{
	struct event event = event_open(breakpoint_attr());

	if (!in_guest())
		SKIP(return, NO_GUEST);

	gate_new(&event, &self->maps.arg);
	EXPECT_EQ(-EBUSY, write_file(FTRACE_ENABLED, "0"));
	EXPECT_EQ(0, samples_of(&event, 3));
	EXPECT_EQ(0, write_file(FTRACE_ENABLED, "1"));
}

/* With two users of a function, ftrace calls them from another trampoline. */
TEST_F_TIMEOUT(gate, shares_its_functions_with_the_tracer, 120)
{
	struct event event = event_open(breakpoint_attr());
	int gate;

	if (!in_guest())
		SKIP(return, NO_GUEST);

	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, write_file(TRACING "set_ftrace_filter", "perf_event_output_forward\n"));
	EXPECT_EQ(0, write_file(TRACING "current_tracer", "function"));
	EXPECT_EQ(0, samples_of(&event, 3));
	set_word(&self->maps, 0);
	EXPECT_EQ(5, samples_of(&event, 5));
	EXPECT_EQ(3, dropped(gate));

	/* Each outlasts the other. */
	close(gate);
	EXPECT_EQ(7, samples_of(&event, 7));
	set_word(&self->maps, 1);
	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&event, 2));
	EXPECT_EQ(3 + 5 + 7 + 2, lines_with(TRACING "trace", "perf_event_output_forward"));

	EXPECT_EQ(0, write_file(TRACING "current_tracer", "nop"));
	EXPECT_EQ(0, write_file(TRACING "set_ftrace_filter", "\n"));
	EXPECT_EQ(0, samples_of(&event, 4));
	EXPECT_EQ(2 + 4, dropped(gate));
}

TEST_HARNESS_MAIN
