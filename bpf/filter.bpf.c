// SPDX-License-Identifier: GPL-2.0-only
/* The bpf engine: drops a sample if the gate is shut, or if it fell in one of our own probes. */
#include "filter.h"

SEC("perf_event")
int perfgate_filter(const struct overflow *overflow)
{
	if (gate_admits(overflow, bpf_get_current_task_btf()))
		return 1;
	count(COUNT_FILTER_DROPPED);
	return 0;
}
