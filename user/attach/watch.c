// SPDX-License-Identifier: GPL-2.0-only
#include "attach/watch.h"
#include "engine/event.h"
#include "perf/descriptors.h"
#include "util/diag.h"

static struct bound_event *find_bound(const struct watch *watch, __u64 id)
{
	if (!watch->bound.count)
		return NULL;
	return bsearch(&id, watch->bound.items, watch->bound.count, sizeof(*watch->bound.items),
		       compare_event_ids);
}

/* The bound ones too: a profiler asks for signals only after it has opened an event. */
int watch_check(const struct watch *watch, const struct scan *scan)
{
	const struct engine *engine = watch->binding->engine;

	for (size_t i = 0; i < scan->count; i++) {
		struct event_facts event = scan->items[i].facts;

		if (engine->is_program && find_bound(watch, event.id))
			event.has_program = false;
		if ((binding_needs_filter(watch->binding) &&
		     event_check_running_for_walks(&event, watch->binding->gate,
						   watch->subjects->profiler->name)) ||
		    event_check_running(&event, engine, watch->subjects->profiler->name) ||
		    subjects_check(watch->subjects, &event))
			return -1;
		event_tell_probes(&event, watch->binding->gate);
	}
	return 0;
}

static void warn_once(struct watch *watch, const struct scan *scan)
{
	if (scan->has_bpf_output && !watch->told_of_bpf_output)
		diag_warn("the bpf-output events of %s are not gated\n"
			  "  what its BPF programs write there stops only if their own events are",
			  watch->subjects->profiler->name);
	watch->told_of_bpf_output |= scan->has_bpf_output;
	for (size_t i = 0; i < scan->count && !watch->told_of_unwinding; i++) {
		watch->told_of_unwinding = event_unwinds_early(&scan->items[i].facts);
		if (watch->told_of_unwinding)
			event_warn_of_unwinding();
	}
}

/* Note what the bound events have done, and leave only the others in @scan. */
static void keep_unbound(struct watch *watch, struct scan *scan)
{
	size_t kept = 0;

	for (size_t i = 0; i < watch->bound.count; i++)
		watch->bound.items[i].found = false;
	for (size_t i = 0; i < scan->count; i++) {
		struct sampler *sampler = &scan->items[i];
		struct bound_event *bound = find_bound(watch, sampler->facts.id);

		if (!bound) {
			scan->items[kept++] = *sampler;
			continue;
		}
		watch->binding->lost += sampler->facts.lost - bound->lost;
		bound->lost = sampler->facts.lost;
		bound->mapped = sampler->facts.mappings;
		bound->found = true;
	}
	scan->count = kept;
}

static void count_late(struct watch *watch, size_t events)
{
	struct ungated *ungated = &watch->ungated;
	uint64_t now = monotonic_ns();

	ungated->events += events;
	ungated->longest_ns = MAX(ungated->longest_ns, now - watch->scanned_at);
	ungated->total_ns += now - MAX(watch->scanned_at, watch->bound_at);
	watch->bound_at = now;
}

/* The events of one scan share a gate, as they are likely to be closed together. */
static int bind_all(struct watch *watch, const struct scan *scan)
{
	int gate_fd = -1;

	if (!scan->count)
		return 0;
	for (size_t i = 0; i < scan->count; i++) {
		const struct sampler *sampler = &scan->items[i];
		struct bound_event bound = {
			.id = sampler->facts.id,
			.gate_fd = binding_add_revocably(watch->binding, sampler->fd, gate_fd),
			.lost = sampler->facts.lost,
			.mapped = sampler->facts.mappings,
			.found = true,
		};

		gate_fd = bound.gate_fd;
		if (gate_fd < 0)
			return -1;
		list_add(&watch->bound, bound);
	}
	if (watch->scanned_at)
		count_late(watch, scan->count);
	qsort(watch->bound.items, watch->bound.count, sizeof(*watch->bound.items),
	      compare_event_ids);
	return 0;
}

/* A mapping keeps an event sampling after its descriptor is closed, and does not say which. */
static bool hides_events(const struct watch *watch, const struct scan *scan)
{
	return descriptors_count_mappings(watch->subjects->profiler->pid) > scan->mappings;
}

/* A closed event stays bound, and so stays listed, while another needs its gate. */
static void release_closed(struct watch *watch, const struct scan *scan)
{
	struct ints needed __cleanup(ints_free) = {};
	bool may_live_on = false;
	size_t kept = 0;

	for (size_t i = 0; i < watch->bound.count; i++)
		may_live_on |= !watch->bound.items[i].found && watch->bound.items[i].mapped;
	may_live_on = may_live_on && hides_events(watch, scan);
	for (size_t i = 0; i < watch->bound.count; i++) {
		struct bound_event *bound = &watch->bound.items[i];

		bound->mapped &= bound->found || may_live_on;
		if (bound->found || bound->mapped)
			list_add(&needed, bound->gate_fd);
	}
	ints_sort(&needed);
	binding_revoke_all_but(watch->binding, &needed);
	for (size_t i = 0; i < watch->bound.count; i++)
		if (sorted_ints_contain(&needed, watch->bound.items[i].gate_fd))
			watch->bound.items[kept++] = watch->bound.items[i];
	watch->bound.count = kept;
}

int watch_update(struct watch *watch)
{
	const struct profiler *profiler = watch->subjects->profiler;
	size_t mappings = watch->scanned_at ? 0 : descriptors_count_mappings(profiler->pid);
	struct scan scan __cleanup(scan_free) = {};
	uint64_t began = monotonic_ns();

	if (profiler_scan(profiler, watch->binding->gate, &scan) || watch_check(watch, &scan))
		return -1;
	keep_unbound(watch, &scan);
	/* Binding comes first, as the rest can be slow. */
	if (profiler_borrow(profiler, watch->binding->gate, &scan) || bind_all(watch, &scan) ||
	    subjects_adopt(watch->subjects, &scan))
		return -1;
	warn_once(watch, &scan);
	/* Counted on both sides of the scan, in case it was mapping or unmapping one. */
	if (mappings > scan.mappings && hides_events(watch, &scan))
		diag_warn(
			"%s has mapped events whose descriptors it has closed, and those are not gated\n"
			"  have it keep the descriptors open",
			profiler->name);
	release_closed(watch, &scan);
	watch->scanned_at = began;
	return 0;
}

void watch_end(struct watch *watch)
{
	if (watch->bound.count)
		binding_revoke_all_but(watch->binding, &(struct ints){});
	free(watch->bound.items);
	watch->bound.items = NULL;
	watch->bound.count = 0;
}
