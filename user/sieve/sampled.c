// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "perfdata/perf_format.h"
#include "sieve/sampled.h"

#define PID_LIMIT (1 << 22)
#define MAX_LINKS (1 << 20)

struct process_link {
	uint32_t pid, to;
};

struct fork_record {
	struct perf_event_header header;
	uint32_t pid, parent;
};

static void add_link(struct sampled *sampled, struct process_links *links, uint32_t pid,
		     uint32_t to)
{
	if (links->count == MAX_LINKS)
		sampled->overflowed = true;
	else
		list_add(links, (struct process_link){ pid, to });
}

void sampled_add_mapping(struct sampled *sampled, uint32_t pid, int binary)
{
	add_link(sampled, &sampled->mappings, pid, binary);
}

void sampled_add_record(struct sampled *sampled, const char *record, size_t size)
{
	struct fork_record fork;

	if (size < sizeof(fork))
		return;
	memcpy(&fork, record, sizeof(fork));
	/* perf makes up such a fork for a process that was running, and lists its mappings too. */
	if (fork.header.type == PERF_RECORD_FORK && fork.pid != fork.parent &&
	    !(fork.header.misc & PERF_RECORD_MISC_FORK_EXEC))
		add_link(sampled, &sampled->forks, fork.pid, fork.parent);
}

void sampled_add_process(struct sampled *sampled, uint32_t pid)
{
	sampled->processes = sampled->processes ?: xzalloc(PID_LIMIT / 8);
	if (pid < PID_LIMIT)
		sampled->processes[pid / 8] |= 1 << pid % 8;
}

static bool has_process(const struct sampled *sampled, uint32_t pid)
{
	return pid < PID_LIMIT && (sampled->processes[pid / 8] & 1 << pid % 8);
}

/* Returns whether any was new. Forks come nearly in order, so going backwards needs few passes. */
static bool add_parents(struct sampled *sampled)
{
	bool added = false;

	for (size_t i = sampled->forks.count; i--;) {
		const struct process_link *fork = &sampled->forks.items[i];

		if (fork->to < PID_LIMIT && has_process(sampled, fork->pid) &&
		    !has_process(sampled, fork->to)) {
			sampled_add_process(sampled, fork->to);
			added = true;
		}
	}
	return added;
}

void sampled_mark(struct sampled *sampled, bool needed[MAX_BUILD_IDS])
{
	if (!sampled->processes)
		return;
	if (sampled->overflowed)
		memset(needed, true, MAX_BUILD_IDS);
	while (add_parents(sampled))
		;
	for (size_t i = 0; i < sampled->mappings.count; i++)
		if (has_process(sampled, sampled->mappings.items[i].pid))
			needed[sampled->mappings.items[i].to] = true;
}

void sampled_free(struct sampled *sampled)
{
	free(sampled->mappings.items);
	free(sampled->forks.items);
	free(sampled->processes);
}
