// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "util/text.h"
#include "viewer/pmus.h"
#include "viewer/profile.h"
#include "viewer/script.h"

/* A thread that has left its CPU, inside a window if there are any. */
struct blocked_thread {
	int tid;
	int32_t node;
	uint64_t since_ns;
	struct window_group group;
	bool pending;
};

struct weigher {
	struct profile *profile;
	/* Gives each thread its index in the list of blocked threads. */
	struct keys tids;
	struct {
		struct blocked_thread *items;
		size_t count;
	} blocked_threads;
};

/* perfgate record adds this event unless the user gave it, under either of its names. */
bool is_switch_event(const char *name)
{
	const char *rest = text_after(name, "context-switches") ?: text_after(name, "cs");

	return rest && strchr("/:", *rest);
}

int profile_find_event(const struct profile *profile, const char *name)
{
	for (size_t i = 0; i < profile->events.count; i++)
		if (!strcmp(profile->events.items[i], name))
			return (int)i;
	for (size_t i = 0; i < profile->event_of_part.count; i++)
		if (!strcmp(profile->parts.items[i], name))
			return profile->event_of_part.items[i];
	return -1;
}

void profile_join_pmus(struct profile *profile, const char *apart)
{
	int chosen = apart ? profile_find_event(profile, apart) : -1;

	if (chosen >= 0)
		return;
	profile->parts = profile->events;
	profile->events = (struct strings){};
	for (size_t i = 0; i < profile->parts.count; i++) {
		char *name __free = event_across_pmus(&profile->parts, i);

		profile_add_sampled_event(profile, name);
		chosen = profile_find_event(profile, name);
		list_add(&profile->event_of_part, chosen);
	}
}

void profile_add_sampled_event(struct profile *profile, const char *name)
{
	if (!text_after(name, "dummy") && profile_find_event(profile, name) < 0)
		strings_add(&profile->events, name);
}

void profile_add_event(struct profile *profile, const char *name)
{
	if (is_switch_event(name))
		profile->has_blocked = true;
	else
		profile_add_sampled_event(profile, name);
}

static void add_files(struct profile *profile, const struct strings *files, bool named)
{
	for (size_t i = 0; i < files->count; i++)
		*keys_value(&profile->files, files->items[i], strlen(files->items[i])) |= named;
}

static int32_t add_stack(struct profile *profile, const struct script_record *record)
{
	const struct strings *frames = &record->frames;
	struct profile_node node = { .parent = NO_PARENT };

	add_files(profile, &record->named_files, true);
	add_files(profile, &record->nameless_files, false);
	for (size_t i = 0; i < frames->count; i++) {
		const char *frame =
			frames->items[!i || profile->callers_first ? i : frames->count - i];

		node.frame = (int32_t)keys_number(&profile->frames, frame, strlen(frame));
		node.parent = (int32_t)keys_number(&profile->nodes, &node, sizeof(node));
	}
	return node.parent;
}

static void add_to_cell(struct profile *profile, const struct profile_cell *cell, uint64_t weight)
{
	uint32_t number = keys_number(&profile->cells, cell, sizeof(*cell));

	if (number == profile->spreads.count)
		list_add(&profile->spreads, (struct profile_spread){});
	profile->cells.items[number].value += weight;
	profile->spreads.items[number].samples++;
	profile->spreads.items[number].squares += (double)weight * (double)weight;
}

/* Returns the group's number. */
static int32_t add_weight(struct profile *profile, const struct window_group *group, int32_t event,
			  int32_t node, uint64_t weight)
{
	struct profile_cell cell = { .event = event, .node = node };

	cell.group = (int32_t)keys_number(&profile->groups, group, sizeof(*group));
	add_to_cell(profile, &cell, weight);
	return cell.group;
}

/* The thread is back on a CPU. Each window gets the blocked time up to its own end. */
static void end_blocked_time(struct profile *profile, struct blocked_thread *thread,
			     uint64_t back_ns)
{
	const struct window_group *group = &thread->group;
	uint64_t end_ns;
	int32_t number;

	if (!thread->pending)
		return;
	thread->pending = false;
	end_ns = MIN(back_ns, group_reach(&profile->lanes, group));
	if (end_ns <= thread->since_ns)
		return;
	number = add_weight(profile, group, EVENT_BLOCKED, thread->node, end_ns - thread->since_ns);
	if (end_ns > group->until_ns)
		list_add(&profile->overruns, (struct profile_overrun){ number, thread->node,
								       end_ns - group->until_ns });
}

static struct blocked_thread *blocked_thread_of(struct weigher *weigher, int tid)
{
	uint32_t number = keys_number(&weigher->tids, &tid, sizeof(tid));

	if (number == weigher->blocked_threads.count)
		list_add(&weigher->blocked_threads, (struct blocked_thread){ .tid = tid });
	return &weigher->blocked_threads.items[number];
}

static void take_switch(struct weigher *weigher, const struct script_record *record)
{
	struct blocked_thread *thread = blocked_thread_of(weigher, record->tid);

	/* A second switch-out implies a switch-in, even if its record was lost. */
	end_blocked_time(weigher->profile, thread, record->time_ns);
	/* Thread 0 is every CPU's idle task, which waits for nothing. */
	if (!record->event || record->tid <= 0)
		return;
	if (!group_find(&weigher->profile->lanes, record->tid, record->time_ns, &thread->group))
		return;
	thread->pending = true;
	thread->since_ns = record->time_ns;
	thread->node = add_stack(weigher->profile, record);
}

static void take_record(void *context, const struct script_record *record)
{
	struct weigher *weigher = context;
	struct profile *profile = weigher->profile;
	struct window_group group;
	int event;

	if (!record->event || is_switch_event(record->event)) {
		take_switch(weigher, record);
		return;
	}
	if (!group_find(&profile->lanes, record->tid, record->time_ns, &group))
		return;
	/* perf script may make up events that the recording does not list. */
	profile_add_event(profile, record->event);
	event = profile_find_event(profile, record->event);
	if (event >= 0 && record->period)
		add_weight(profile, &group, event, add_stack(profile, record), record->period);
}

static void finish_weighing(struct weigher *weigher)
{
	for (size_t i = 0; i < weigher->blocked_threads.count; i++)
		end_blocked_time(weigher->profile, &weigher->blocked_threads.items[i], UINT64_MAX);
	keys_free(&weigher->tids);
	free(weigher->blocked_threads.items);
}

size_t profile_read(struct profile *profile, FILE *script, const struct kept_window *windows,
		    size_t count)
{
	struct weigher weigher = { .profile = profile };
	size_t skipped;

	lanes_make(&profile->lanes, windows, count);
	skipped = script_parse(script, false, take_record, &weigher);
	finish_weighing(&weigher);
	return skipped;
}

static void take_record_twice(void *context, const struct script_record *record)
{
	struct weigher *weighers = context;

	take_record(&weighers[0], record);
	take_record(&weighers[1], record);
}

size_t profile_read_apart(struct profile *profile, FILE *script, const struct kept_window *windows,
			  size_t count, size_t baseline_count)
{
	struct weigher weighers[] = { { .profile = profile }, { .profile = profile->baseline } };
	size_t skipped;

	profile->baseline->callers_first = profile->callers_first;
	lanes_make(&profile->lanes, windows, count - baseline_count);
	lanes_make(&profile->baseline->lanes, windows + count - baseline_count, baseline_count);
	skipped = script_parse(script, false, take_record_twice, weighers);
	finish_weighing(&weighers[0]);
	finish_weighing(&weighers[1]);
	return skipped;
}

static void add_sample(struct profile *profile, struct profile_sample sample)
{
	struct profile_cell cell = { .event = sample.event, .node = sample.node };

	if (profile->keep_samples)
		list_add(&profile->samples, sample);
	else
		add_to_cell(profile, &cell, sample.weight);
}

/* Only a wait that ends is counted: a thread that never comes back may have exited. */
static void take_plain_switch(struct weigher *weigher, const struct script_record *record)
{
	struct blocked_thread *thread = blocked_thread_of(weigher, record->tid);

	if (thread->pending && record->time_ns > thread->since_ns)
		add_sample(weigher->profile,
			   (struct profile_sample){ thread->since_ns,
						    record->time_ns - thread->since_ns,
						    EVENT_BLOCKED, thread->node });
	thread->pending = record->event && record->tid > 0;
	if (!thread->pending)
		return;
	thread->since_ns = record->time_ns;
	thread->node = add_stack(weigher->profile, record);
}

static void take_plain_record(void *context, const struct script_record *record)
{
	struct weigher *weigher = context;
	struct profile *profile = weigher->profile;
	int event;

	if (!record->event || (profile->has_blocked && is_switch_event(record->event))) {
		take_plain_switch(weigher, record);
		return;
	}
	profile_add_sampled_event(profile, record->event);
	event = profile_find_event(profile, record->event);
	if (event >= 0)
		add_sample(profile, (struct profile_sample){ record->time_ns, record->period, event,
							     add_stack(profile, record) });
}

size_t profile_read_plain(struct profile *profile, FILE *script)
{
	struct weigher weigher = { .profile = profile };
	size_t skipped = script_parse(script, profile->untimed, take_plain_record, &weigher);

	keys_free(&weigher.tids);
	free(weigher.blocked_threads.items);
	return skipped;
}

void profile_free(struct profile *profile)
{
	free(profile->samples.items);
	free(profile->overruns.items);
	free(profile->spreads.items);
	lanes_free(&profile->lanes);
	strings_free(&profile->events);
	strings_free(&profile->parts);
	ints_free(&profile->event_of_part);
	keys_free(&profile->frames);
	keys_free(&profile->files);
	keys_free(&profile->nodes);
	keys_free(&profile->groups);
	keys_free(&profile->cells);
}
