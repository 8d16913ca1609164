/* SPDX-License-Identifier: GPL-2.0-only */
/* The windows that records may still belong to: those to be kept, and those still open. */
#ifndef PERFGATE_SIEVE_TIMELINE_H
#define PERFGATE_SIEVE_TIMELINE_H

#include "bpf/shared/durations.h"
#include "bpf/shared/windows.h"
#include "sieve/series.h"
#include "util/intervals.h"

enum outcome {
	OUTCOME_OPEN,
	OUTCOME_CLOSED,
	OUTCOME_ABANDONED,
};

struct timed_window {
	/* While it is open, @end is the time of the last survey that saw it. */
	uint64_t start, end;
	/* If not 0, it is known to have lasted only until then, whatever @end says. */
	uint64_t seen_until;
	uint64_t key;
	/* NULL if it has none. */
	struct label *label;
	uint32_t pid, tid;
	/* The thread whose records belong in it, or EVERYONE. */
	uint32_t covered_tid;
	uint8_t opener;
	uint8_t outcome;
	bool inherited, shared, keyed;
	/* --typical has chosen it. Once it is retired: and it was fast. */
	bool typical;
	bool end_is_final;
	char thread[16];
	uint64_t samples, blocked_samples;
	/* By the event's number; NULL if it has no sample. */
	uint64_t *samples_by_event;
	/* The time that its thread waited for a CPU, or WAIT_UNKNOWN. */
	uint64_t waited;
	/* The sum of its thread's switch-in times, minus the sum of its switch-out times. */
	uint64_t off_cpu;
	/* Switches out minus switches in: above 0 while the thread is off the CPU. */
	int64_t switches_out;
};

/* Set @slower_than, @scope_all and @stream, and zero the rest. */
struct timeline {
	uint64_t slower_than;
	bool scope_all;
	const struct stream *stream;
	/* Every window that began by this time is known. */
	uint64_t known_until;
	/* Windows that ended before this time were retired before all their records had come. */
	uint64_t forgotten_until;
	struct {
		struct timed_window *items;
		size_t count;
	} windows;
	/* The times that any of them covers, and that a kept one does. Neither has overlaps. */
	struct intervals covered, kept;
	/* The records that were kept, and are yet to be counted in their windows. */
	struct series uncounted;
};

enum verdict {
	VERDICT_WAIT,
	VERDICT_KEEP,
	VERDICT_DROP,
};

/* A survey_visitor. Follow each survey with timeline_settle(), given the time that it returned. */
void timeline_add(void *timeline, const struct window_record *record, const struct label *label);
void timeline_settle(struct timeline *timeline, uint64_t surveyed);
/* End the windows that are open, and count their durations. No later verdict is VERDICT_WAIT. */
void timeline_stop(struct timeline *timeline, struct durations *durations);

/* After VERDICT_KEEP the next timeline_retire() counts it in its windows, so do not judge it again. */
enum verdict timeline_judge(struct timeline *timeline, struct record_facts facts);

typedef void (*window_visitor)(void *context, const struct timed_window *window);
/* Hand over the kept windows that ended before @time, all of whose records have been judged. */
void timeline_retire(struct timeline *timeline, uint64_t time, window_visitor visit, void *context);

uint64_t window_off_cpu(const struct timed_window *window);
void timeline_free(struct timeline *timeline);

#endif
