// SPDX-License-Identifier: GPL-2.0-only
/* The bpf engine: the series' check, as an overflow filter. */
#include "maps.h"

SEC("perf_event")
int perfgate_filter(void *ctx __attribute__((unused)))
{
	struct thread_state *thread = thread_find(bpf_get_current_task_btf());
	struct gate_word *word = gate_word();

	if (!word || (__s64)word->value + (thread ? thread->word : 0) <= 0)
		return 1;
	count(COUNT_FILTER_DROPPED);
	return 0;
}
