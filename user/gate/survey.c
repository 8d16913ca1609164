// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "gate/survey.h"

#define KEYED_BATCH 2048

struct survey {
	struct programs *programs;
	int iterator_link;
	struct ring_buffer *ring;
	/* The ring's two pages of positions, the consumer's first. */
	unsigned long *positions[2];
	const struct settings *settings;
	survey_visitor visit;
	void *context;
};

static int take_record(void *context, void *record, size_t size)
{
	const struct labelled_record *labelled = record;
	const struct survey *survey = context;

	survey->visit(survey->context, record, size < sizeof(*labelled) ? NULL : &labelled->label);
	return 0;
}

static void ignore(void *context __maybe_unused, const struct window_record *record __maybe_unused,
		   const struct label *label __maybe_unused)
{
}

struct survey *survey_open(struct gate *gate)
{
	struct programs *programs = gate_programs(gate);
	int ring = bpf_map__fd(programs->maps.gate_slow);
	struct survey *survey = xzalloc(sizeof(*survey));

	survey->programs = programs;
	survey->settings = gate_settings(gate);
	for (off_t page = 0; page < 2; page++)
		survey->positions[page] = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, ring,
					       page * getpagesize());
	survey->ring = ring_buffer__new(ring, take_record, survey, NULL);
	survey->iterator_link = iterator_open(programs->progs.perfgate_survey, 0);
	/* The first survey tells the BPF programs which pid namespace is ours. */
	if (survey->positions[0] != MAP_FAILED && survey->positions[1] != MAP_FAILED &&
	    survey->ring && survey_take(survey, ignore, NULL))
		return survey;
	fail_bpf("time the windows");
	survey_free(survey);
	return NULL;
}

void survey_free(struct survey *survey)
{
	if (!survey)
		return;
	for (int page = 0; page < 2; page++)
		if (survey->positions[page] != MAP_FAILED)
			munmap(survey->positions[page], getpagesize());
	ring_buffer__free(survey->ring);
	close_fd(&survey->iterator_link);
	free(survey);
}

static bool visit_threads(struct survey *survey)
{
	size_t size = survey->settings->labelled ? sizeof(struct labelled_record)
						 : sizeof(struct window_record);
	struct bytes output __cleanup(bytes_free) = {};
	bool whole = !iterator_run(survey->iterator_link, &output);

	for (size_t at = 0; at + size <= output.size; at += size)
		take_record(survey, output.at + at, size);
	return whole;
}

static void visit_shared(const struct survey *survey, const struct state *state)
{
	for (int opener = 0; opener < NR_OPENERS; opener++) {
		const struct window *window = &state->windows[opener];
		__u64 seen = __atomic_load_n(&window->state, __ATOMIC_ACQUIRE);
		struct window_record record = record_of(window, seen, opener);
		struct label label = state->labels.of[opener];

		/* If it has closed meanwhile, the label may be the next window's. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (seen)
			survey->visit(survey->context, &record,
				      seen == __atomic_load_n(&window->state, __ATOMIC_ACQUIRE)
					      ? &label
					      : NULL);
	}
}

static bool visit_keyed(const struct survey *survey)
{
	struct keyed_window *windows __free = xresize(NULL, KEYED_BATCH * sizeof(*windows));
	struct window_key *keys __free = xresize(NULL, KEYED_BATCH * sizeof(*keys));
	int map = bpf_map__fd(survey->programs->maps.gate_keyed), error = 0;

	for (__u32 bucket = 0; !error;) {
		__u32 count = KEYED_BATCH;

		error = bpf_map_lookup_batch(map, &bucket, &bucket, keys, windows, &count, NULL);
		if (error && error != -ENOENT)
			return false;
		for (__u32 i = 0; i < count; i++) {
			struct window_record record = keyed_record(&keys[i], &windows[i]);

			if (record.state)
				survey->visit(survey->context, &record, &windows[i].label);
		}
	}
	return true;
}

uint64_t survey_take(struct survey *survey, survey_visitor visit, void *context)
{
	struct state *state = &survey->programs->data_gate->gate_state;
	unsigned long produced;
	bool whole;

	survey->visit = visit;
	survey->context = context;
	state->survey_time = 0;
	whole = visit_threads(survey);
	visit_shared(survey, state);
	if (survey->settings->keyed_pairs)
		whole &= visit_keyed(survey);
	produced = __atomic_load_n(survey->positions[1], __ATOMIC_ACQUIRE);
	ring_buffer__consume(survey->ring);
	/* A writer that is preempted in mid-record hides those behind it. */
	return whole && *survey->positions[0] >= produced ? state->survey_time : 0;
}

void survey_durations(const struct survey *survey, struct durations *sum)
{
	int cpus = libbpf_num_possible_cpus();
	struct durations *each __free = xzalloc(cpus * sizeof(*each));

	*sum = (struct durations){};
	bpf_map_lookup_elem(bpf_map__fd(survey->programs->maps.gate_durations), &(__u32){ 0 },
			    each);
	for (int cpu = 0; cpu < cpus; cpu++)
		for (int bucket = 0; bucket < NR_BUCKETS; bucket++)
			sum->buckets[bucket] += each[cpu].buckets[bucket];
}
