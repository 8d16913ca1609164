// SPDX-License-Identifier: GPL-2.0-only
/* One --in window, beside a uprobe and a uretprobe on the same function. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "rows.h"

#define GOAL 1.25
#define RUNS 3
#define CALLS 5000L

static struct bpf_link *probe(struct bpf_object *object, pid_t pid, const char *shape,
			      bool at_return)
{
	char *function __free = xformat("with_%s", shape);
	LIBBPF_OPTS(bpf_uprobe_opts, options, .func_name = function, .retprobe = at_return);
	struct bpf_link *link = bpf_program__attach_uprobe_opts(
		bpf_object__next_program(object, NULL), pid, "./workload", 0, &options);

	expect(link, "to attach a uprobe");
	return link;
}

static void measure_pair(const char *shape, struct figure *ns)
{
	struct bpf_object *object = bpf_object__open_file("pair.bpf.o", NULL);
	struct child *workload = start("./workload");
	struct bpf_link *entry, *leave;
	__u32 index = 0;
	__u64 hits = 0;

	expect(object && !bpf_object__load(object), "to load pair.bpf.o");
	entry = probe(object, workload->pid, shape, false);
	leave = probe(object, workload->pid, shape, true);
	figure_read(ns, ask(workload, "%s %ld", shape, CALLS));
	finish(workload);
	bpf_map_lookup_elem(bpf_map__fd(bpf_object__next_map(object, NULL)), &index, &hits);
	expect(hits == 2 * CALLS * TIMED_ROUNDS, "both probes to see every call");
	bpf_link__destroy(entry);
	bpf_link__destroy(leave);
	bpf_object__close(object);
}

static void measure_window(const char *shape, struct figure *ns)
{
	struct child *workload = start(PERFGATE " " SELDOM " --in with_%s -- ./workload", shape);

	figure_read(ns, ask(workload, "%s %ld", shape, CALLS));
	finish(workload);
	expect_windows(CALLS * TIMED_ROUNDS);
}

void bench_window(void)
{
	static const char *const shapes[] = { "push", "endbr64", "sub" };

	table("Nanoseconds a call of an empty function",
	      "It starts with | uprobe and uretprobe | `--in` | Ratio");
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct figure pair = {}, window = {};

		for (int run = 0; run < RUNS; run++) {
			measure_pair(shapes[i], &pair);
			measure_window(shapes[i], &window);
		}
		cell("`%s`", shapes[i]);
		cell_figure(&pair);
		cell_figure(&window);
		goal(cell_ratio(&window, &pair) <= GOAL, "%g at most", GOAL);
	}
}
