// SPDX-License-Identifier: GPL-2.0-only
/* What --in syscall:write costs the other system calls, in instructions. */
#include "icount.h"
#include "rows.h"

#define GOAL 1.03
/* Few enough that most rounds see no timer tick. */
#define REQUEST "getpid 200"

static void compare(const char *name, struct child *workload, const struct figure *alone,
		    bool has_goal)
{
	struct figure cost = {};
	double ratio;

	figure_read(&cost, ask(workload, REQUEST));
	cell("%s", name);
	cell_figure(alone);
	cell_figure(&cost);
	ratio = cell_ratio(&cost, alone);
	if (has_goal)
		goal(ratio < GOAL, "under %g", GOAL);
	else
		no_goal();
}

void bench_syscall(void)
{
	struct child *recorded = start("./workload"), *other = start("./workload");
	struct figure alone = {};

	expect(clock_counts_instructions(), "a clock of instructions");
	figure_read(&alone, ask(recorded, REQUEST));
	table("Instructions a getpid() beside `--in syscall:write`, emulated",
	      "Caller | Nothing attached | Attached | Ratio");
	for (int fallback = 0; fallback < 2; fallback++) {
		/* With -p, since a command would inherit the seccomp filter and pay for it. */
		struct child *perfgate =
			start("%s" PERFGATE " " SELDOM " --in syscall:write -p %d " UNTIL_FINISHED,
			      fallback ? "./without fentry " : "", recorded->pid);

		compare(fallback ? "Recorded, without fentry" : "Recorded", recorded, &alone,
			!fallback);
		compare(fallback ? "Another process, without fentry" : "Another process", other,
			&alone, !fallback);
		finish(perfgate);
		/* The answer is one write(). */
		expect_windows(1);
	}
	finish(recorded);
	finish(other);
}
