// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "tap.h"
#include "viewer/profile.h"

#define AT(tid, ns) "worker   " #tid "     0.000000" #ns ": "
#define FRAME(symbol) "\t            11a9 " symbol "\n"
#define SAMPLE(tid, ns, period, event) \
	AT(tid, ns) "  " #period "  " event ":\x20\n" FRAME("f (/a)") "\n"
#define LEAVES(tid, ns) SAMPLE(tid, ns, 1, "context-switches/period=1/")
#define SWITCH(tid, ns, how) AT(tid, ns) "PERF_RECORD_SWITCH" how "\n"

static struct kept_window windows[] = {
	{ .start_ns = 100, .end_ns = 300, .tid = 1 },
	{ .start_ns = 200, .end_ns = 390, .tid = 2, .everyone = true },
	{ .start_ns = 500, .end_ns = 600, .tid = 1 },
};

#define READ(profile, ...) read_script(profile, (const char *const[]){ __VA_ARGS__, NULL })

/* With keep_samples, the recording is one without windows. */
static size_t read_script(struct profile *profile, const char *const *records)
{
	FILE *stream __fclose = tmpfile();

	while (*records)
		fputs(*records++, stream);
	rewind(stream);
	if (profile->keep_samples)
		return profile_read_plain(profile, stream);
	return profile_read(profile, stream, windows, ARRAY_SIZE(windows));
}

/* How long the chosen windows go on after the group's until_ns; negative if it has none of them. */
static int64_t beyond(const struct profile *profile, int32_t number, unsigned int chosen)
{
	const struct window_group *group = profile->groups.items[number].bytes;
	const struct lane_edge *starts = profile->lanes.starts;
	const int32_t lasts[] = { group->own, group->everyone };
	uint64_t reach = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lasts); i++)
		for (int at = lasts[i]; at >= 0 && starts[at].lane == starts[lasts[i]].lane; at--)
			if (chosen & 1U << starts[at].window)
				reach = MAX(reach, windows[starts[at].window].end_ns);
	return (int64_t)(reach - group->until_ns);
}

/* @chosen has a bit for each window. */
static uint64_t weight(const struct profile *profile, int event, unsigned int chosen)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < profile->cells.count; i++) {
		const struct profile_cell *cell = profile->cells.items[i].bytes;

		if (cell->event == event && beyond(profile, cell->group, chosen) >= 0)
			sum += profile->cells.items[i].value;
	}
	for (size_t i = 0; event == EVENT_BLOCKED && i < profile->overruns.count; i++) {
		const struct profile_overrun *overrun = &profile->overruns.items[i];
		int64_t left = beyond(profile, overrun->group, chosen);

		if (left >= 0 && (uint64_t)left < overrun->ns)
			sum -= overrun->ns - left;
	}
	return sum;
}

static void a_shared_sample_counts_once(void)
{
	struct profile profile __cleanup(profile_free) = {};

	CHECK(!READ(&profile, SAMPLE(1, 099, 1, "a"), SAMPLE(1, 100, 2, "a"),
		    SAMPLE(3, 150, 4, "a"), SAMPLE(1, 300, 8, "a"), SAMPLE(3, 301, 16, "a"),
		    SAMPLE(1, 550, 32, "sched:b"), SAMPLE(1, 601, 64, "a")));
	CHECK(weight(&profile, 0, 1) == 2 + 8);
	CHECK(weight(&profile, 0, 2) == 8 + 16);
	CHECK(weight(&profile, 0, 7) == 2 + 8 + 16);
	CHECK(weight(&profile, profile_find_event(&profile, "sched:b"), 7) == 32);
}

static void blocked_time_ends_with_the_return_or_the_window(void)
{
	struct profile profile __cleanup(profile_free) = {};

	CHECK(!READ(&profile, LEAVES(1, 110), SWITCH(1, 111, " OUT preempt"), SWITCH(2, 115, " IN"),
		    SWITCH(1, 117, "_CPU_WIDE IN   prev pid/tid: 0/0"), LEAVES(1, 250),
		    SWITCH(1, 520, " IN"), LEAVES(1, 530), LEAVES(1, 560)));
	CHECK(weight(&profile, EVENT_BLOCKED, 1) == 7 + 50);
	CHECK(weight(&profile, EVENT_BLOCKED, 2) == 140);
	CHECK(weight(&profile, EVENT_BLOCKED, 3) == 7 + 140);
	CHECK(weight(&profile, EVENT_BLOCKED, 4) == 30 + 40);
}

/* Between two plain samples, which must come to no harm. */
static void check_names(const char *thread, const char *printed, const char *frame)
{
	struct profile profile __cleanup(profile_free) = {};
	char *text __free =
		xformat("%s%s     1     0.000000110:   2 a: %s\n%s", SAMPLE(1, 100, 1, "a"), thread,
			printed, SAMPLE(1, 120, 4, "a"));

	CHECK(!READ(&profile, text));
	CHECK(weight(&profile, 0, 1) == 7);
	if (!CHECK(profile.frames.count == 4))
		return;
	CHECK_TEXT((char *)profile.frames.items[2].bytes + 1, thread + strspn(thread, " "));
	CHECK_TEXT(profile.frames.items[3].bytes, frame);
}

static void names_may_hold_anything(void)
{
	check_names("a b;\"\xff", "\n" FRAME("g(int (*)(int)) (/a (deleted))"), "ug(int (*)(int))");
	check_names("1 1.123456789:", "\n" FRAME("[unknown] (/x/lib.so)"), "u[lib.so]");
	check_names("\n\nz\n", "\n" FRAME("a\n\nb (inlined)"), "ua\n\nb");
	check_names("\t          9", "\n" FRAME("a (b)\nc (/a)"), "ua (b)\nc");
	check_names("            flat", " ffffffff81000000 g ([kernel.kallsyms])", "kg");
	check_names("x", " 0 [unknown] ([unknown])", "u[unknown]");
}

static void stray_lines_are_counted(void)
{
	struct profile profile __cleanup(profile_free) = {};

	CHECK(READ(&profile, "a line that perf might add\n", SAMPLE(1, 100, 5, "a")) == 1);
	CHECK(weight(&profile, 0, 1) == 5);
}

static void without_windows_only_a_wait_that_ends_counts(void)
{
	struct profile profile __cleanup(profile_free) = { .keep_samples = true,
							   .has_blocked = true };

	CHECK(!READ(&profile, SWITCH(1, 100, " IN"), LEAVES(1, 110), LEAVES(2, 120), LEAVES(0, 125),
		    SWITCH(0, 130, " IN"), SWITCH(1, 150, " IN"), SWITCH(1, 170, " IN")));
	if (!CHECK(profile.samples.count == 1))
		return;
	CHECK(profile.samples.items[0].event == EVENT_BLOCKED);
	CHECK(profile.samples.items[0].time_ns == 110 && profile.samples.items[0].weight == 40);
}

static void without_times_a_name_may_end_in_numbers(void)
{
	struct profile profile __cleanup(profile_free) = { .keep_samples = true, .untimed = true };

	CHECK(!READ(&profile, "w 1 2     7          3 a:\x20\n" FRAME("f (/a)") "\n",
		    "           w 1 2     7          5 a:  11a9 f (/a)\n"));
	if (!CHECK(profile.samples.count == 2 && profile.frames.count == 2))
		return;
	CHECK_TEXT(profile.frames.items[0].bytes, "tw 1 2");
	CHECK(profile.samples.items[0].weight == 3 && profile.samples.items[1].weight == 5);
}

int main(void)
{
	RUN(a_shared_sample_counts_once);
	RUN(blocked_time_ends_with_the_return_or_the_window);
	RUN(names_may_hold_anything);
	RUN(stray_lines_are_counted);
	RUN(without_windows_only_a_wait_that_ends_counts);
	RUN(without_times_a_name_may_end_in_numbers);
	return tap_done();
}
