// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "probe/fentry.h"
#include "probe/points.h"

/* Adds the link, and the program too if its misses matter. */
static bool attach_copy(const struct hook *hook, int btf_id, struct ints *programs,
			struct ints *links)
{
	const struct program_kind kind = {
		.type = BPF_PROG_TYPE_TRACING,
		.attach_type = hook->at_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY,
		.btf_id = btf_id,
	};
	int program __close =
		btf_id > 0 ? points_load_copy(hook->model, kind, hook->points, hook->readings) : -1;
	int link = program < 0 ? -1 : bpf_raw_tracepoint_open(NULL, program);

	if (link < 0)
		return false;
	list_add(links, link);
	if (programs)
		list_add(programs, take_fd(&program));
	return true;
}

bool fentry_attach(const struct hooks *hooks, const struct btf *btf, struct gate *gate)
{
	struct ints programs __cleanup(ints_close) = {}, links __cleanup(ints_close) = {};

	for (size_t i = 0; i < hooks->count; i++) {
		const struct hook *hook = &hooks->items[i];
		int id = btf ? btf__find_by_name_kind(btf, hook->function, BTF_KIND_FUNC) : -1;
		/*
		 * The kernel skips a program that interrupts itself. Two copies of a span's exit
		 * are never both interrupted, so a call in an interrupt cannot leave its window open.
		 */
		bool twice = hook->at_return && !hook->points;

		if (!attach_copy(hook, id, twice ? NULL : &programs, &links) ||
		    (twice && !attach_copy(hook, id, NULL, &links)))
			return false;
	}
	for (size_t i = 0; i < programs.count; i++)
		gate_hold_program(gate, take_fd(&programs.items[i]));
	for (size_t i = 0; i < links.count; i++)
		gate_hold(gate, take_fd(&links.items[i]));
	return true;
}
