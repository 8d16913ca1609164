// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "sieve/backlog.h"

#define IN_MEMORY (-1)

struct held_record {
	struct held_record *next;
	struct record_facts facts;
	int64_t spilled_at;
	bool kept;
	char bytes[];
};

void backlog_add(struct backlog *backlog, const char *record, struct record_facts facts)
{
	bool needs_verdict = facts.kind != KIND_CONTEXT && facts.kind != KIND_ROUND;
	bool full = needs_verdict && backlog->bytes > backlog->most_bytes;
	struct held_record *held;

	if (full && !write_at(backlog->spill, record, facts.size, backlog->spill_size)) {
		backlog->given_up += is_sample(facts);
		return;
	}
	held = xresize(NULL, sizeof(*held) + (full ? 0 : facts.size));
	*held = (struct held_record){ .facts = facts,
				      .spilled_at = IN_MEMORY,
				      .kept = !needs_verdict };
	if (full) {
		held->spilled_at = (int64_t)backlog->spill_size;
		backlog->spill_size += facts.size;
		backlog->ever_spilled += facts.size;
	} else {
		memcpy(held->bytes, record, facts.size);
		backlog->bytes += facts.size;
	}
	*(backlog->last ? &backlog->last->next : &backlog->first) = held;
	backlog->last = held;
	backlog->count++;
}

static void pass_on(struct backlog *backlog, const struct held_record *held, stream_visitor keep,
		    void *context)
{
	char bytes[UINT16_MAX];

	if (held->spilled_at == IN_MEMORY)
		keep(context, held->bytes, held->facts);
	else if (pread(backlog->spill, bytes, held->facts.size, held->spilled_at) ==
		 held->facts.size)
		keep(context, bytes, held->facts);
	else
		backlog->given_up += is_sample(held->facts);
}

/* Returns false if @held is to be dropped. @earlier is the previous record in the queue, if any. */
static bool sift_one(struct backlog *backlog, struct held_record *held,
		     const struct held_record *earlier, struct timeline *timeline)
{
	enum verdict verdict = held->kept ? VERDICT_KEEP : timeline_judge(timeline, held->facts);

	held->kept = verdict == VERDICT_KEEP;
	if (verdict == VERDICT_DROP) {
		bool in_doubt = held->facts.time < timeline->forgotten_until;

		*(in_doubt ? &backlog->given_up : &backlog->discarded) += is_sample(held->facts);
		return false;
	}
	if (verdict == VERDICT_WAIT && backlog->count > BACKLOG_RECORDS) {
		backlog->given_up += is_sample(held->facts);
		return false;
	}
	/* Of two ends of a round in a row, one is enough. */
	return !(held->facts.kind == KIND_ROUND && earlier && earlier->facts.kind == KIND_ROUND);
}

/* Free the spill file's disk space below the offset @needed. */
static void trim_spill(struct backlog *backlog, uint64_t needed)
{
	if (needed == backlog->spill_freed)
		return;
	if (needed == backlog->spill_size && !ftruncate(backlog->spill, 0))
		backlog->spill_size = needed = 0;
	else
		fallocate(backlog->spill, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  (off_t)needed);
	backlog->spill_freed = needed;
}

void backlog_sift(struct backlog *backlog, struct timeline *timeline, stream_visitor keep,
		  void *context)
{
	struct held_record **link = &backlog->first, *held;
	uint64_t first_spilled = backlog->spill_size;

	backlog->last = NULL;
	backlog->first_unwritten = UINT64_MAX;
	while ((held = *link)) {
		bool stays = sift_one(backlog, held, backlog->last, timeline);

		if (stays && held->kept && !backlog->last) {
			pass_on(backlog, held, keep, context);
			stays = false;
		}
		if (stays) {
			if (held->spilled_at != IN_MEMORY &&
			    (uint64_t)held->spilled_at < first_spilled)
				first_spilled = held->spilled_at;
			if (held->kept && held->facts.time)
				backlog->first_unwritten =
					MIN(backlog->first_unwritten, held->facts.time);
			backlog->last = held;
			link = &held->next;
			continue;
		}
		*link = held->next;
		backlog->bytes -= held->spilled_at == IN_MEMORY ? held->facts.size : 0;
		backlog->count--;
		free(held);
	}
	trim_spill(backlog, first_spilled);
}

void backlog_free(struct backlog *backlog)
{
	for (struct held_record *held = backlog->first, *next; held; held = next) {
		next = held->next;
		free(held);
	}
	close_fd(&backlog->spill);
}
