// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "perfdata/records.h"
#include "perfdata/stream.h"
#include "util/list.h"

#define MALFORMED "it is malformed"
#define MAX_TRACING_DATA (32 << 20)
#define MAX_EVENTS 4096
#define TIME_AND_THREAD (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define BEFORE_THREAD (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)

struct pipe_header {
	char magic[8];
	uint64_t size;
};

static const char *take_event(struct stream *stream, struct byte_range body)
{
	struct stream_event event = {};
	struct perf_event_attr attr = {};

	memcpy(&attr, body.at, MIN(body.size, PERF_ATTR_SIZE_VER0));
	if (attr.size < PERF_ATTR_SIZE_VER0 || attr.size > body.size ||
	    stream->events.count == MAX_EVENTS || stream->has_samples ||
	    (stream->events.count && attr.size != stream->events.items[0].attr.size))
		return MALFORMED;
	if (!stream->events.count)
		stream->sample_type = attr.sample_type;
	if ((attr.sample_type & TIME_AND_THREAD) != TIME_AND_THREAD || !attr.sample_id_all ||
	    ((attr.sample_type ^ stream->sample_type) & BEFORE_THREAD))
		return "an event's samples lack their time or thread";
	if (attr.write_backward)
		return "an event overwrites its buffer";
	bytes_add(&event.attr, body.at, attr.size);
	bytes_add(&event.ids, body.at + attr.size,
		  (body.size - attr.size) & ~(sizeof(uint64_t) - 1));
	event.kind =
		attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES
			? KIND_BLOCKED_SAMPLE
			: KIND_SAMPLE;
	event_ids_add(&stream->ids, (struct byte_range){ event.ids.at, event.ids.size },
		      stream->events.count);
	list_add(&stream->events, event);
	stream->samples_branches |= !!(attr.sample_type & PERF_SAMPLE_BRANCH_STACK);
	return NULL;
}

static void set_feature(struct stream *stream, uint64_t feature, const char *data, size_t size)
{
	stream->features[feature].size = 0;
	bytes_add(&stream->features[feature], data, size);
}

static bool read_thread_and_time(struct byte_range body, size_t index, struct record_facts *facts)
{
	uint64_t ids;

	if (!record_read_field(body, index, &ids))
		return false;
	facts->tid = ids >> 32;
	return record_read_field(body, index + 1, &facts->time);
}

static bool read_sample(const struct stream *stream, struct byte_range body,
			struct record_facts *facts)
{
	size_t thread = __builtin_popcountll(stream->sample_type & BEFORE_THREAD), event = 0;

	/* The samples of a lone event carry no id. */
	event_ids_find(&stream->ids, stream->sample_type, body, &event);
	facts->event = event;
	facts->kind = stream->events.count ? stream->events.items[facts->event].kind : KIND_SAMPLE;
	return read_thread_and_time(body, thread, facts);
}

uint32_t stream_sample_pid(const struct stream *stream, const char *record)
{
	size_t thread = __builtin_popcountll(stream->sample_type & BEFORE_THREAD);
	uint32_t pid;

	memcpy(&pid, record + sizeof(struct perf_event_header) + thread * sizeof(uint64_t),
	       sizeof(pid));
	return pid;
}

/* Other records have the thread and the time right after their own fields. */
static bool read_facts(const struct stream *stream, const struct perf_event_header *header,
		       struct byte_range body, struct record_facts *facts)
{
	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		return read_sample(stream, body, facts);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		facts->kind = header->misc & PERF_RECORD_MISC_SWITCH_OUT ? KIND_SWITCH_OUT
									 : KIND_SWITCH_IN;
		return read_thread_and_time(body, header->type == PERF_RECORD_SWITCH_CPU_WIDE,
					    facts);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		facts->kind =
			header->type == PERF_RECORD_THROTTLE ? KIND_THROTTLE : KIND_UNTHROTTLE;
		return read_thread_and_time(body, 3, facts);
	default:
		facts->kind = header->type == RECORD_FINISHED_ROUND ? KIND_ROUND : KIND_CONTEXT;
		return true;
	}
}

/* The data follows the record, outside its size. Sets *@incomplete if @rest lacks some of it. */
static const char *take_tracing_data(struct stream *stream, struct byte_range body,
				     struct byte_range *rest, bool *incomplete)
{
	uint32_t size;

	if (body.size < sizeof(size))
		return MALFORMED;
	memcpy(&size, body.at, sizeof(size));
	if (size > MAX_TRACING_DATA)
		return MALFORMED;
	*incomplete = size > rest->size;
	if (*incomplete)
		return NULL;
	set_feature(stream, FEATURE_TRACING_DATA, rest->at, size);
	rest->at += size;
	rest->size -= size;
	return NULL;
}

static const char *take_record(struct stream *stream, const struct perf_record *record,
			       stream_visitor visit, void *context)
{
	struct record_facts facts = { .size = record->header.size };
	struct byte_range body = record->body;
	uint64_t feature;

	switch (record->header.type) {
	case RECORD_HEADER_ATTR:
		return take_event(stream, body);
	case RECORD_HEADER_FEATURE:
		if (!record_read_field(body, 0, &feature) || feature >= NR_FEATURES)
			return MALFORMED;
		set_feature(stream, feature, body.at + sizeof(feature),
			    body.size - sizeof(feature));
		return NULL;
	case RECORD_AUXTRACE:
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return "it holds compressed or AUX data";
	default:
		record_count_lost(record, &stream->lost_records);
		if (!read_facts(stream, &record->header, body, &facts))
			return MALFORMED;
		stream->has_samples |= is_sample(facts);
		visit(context, record->start, facts);
		return NULL;
	}
}

/* Advance @rest past all its whole records. */
static const char *take_records(struct stream *stream, struct byte_range *rest,
				stream_visitor visit, void *context)
{
	for (;;) {
		struct byte_range after = *rest;
		struct perf_record record;
		enum walk_result result = records_next(&after, &record);
		bool incomplete = false;
		const char *problem;

		if (result != WALK_RECORD)
			return result == WALK_MALFORMED ? MALFORMED : NULL;
		if (record.header.type == RECORD_HEADER_TRACING_DATA)
			problem = take_tracing_data(stream, record.body, &after, &incomplete);
		else
			problem = take_record(stream, &record, visit, context);
		if (!incomplete)
			*rest = after;
		if (problem || incomplete)
			return problem;
	}
}

const char *stream_parse(struct stream *stream, stream_visitor visit, void *context)
{
	const struct pipe_header start = { PERF_MAGIC_BYTES, sizeof(start) };
	struct bytes *input = &stream->input;
	struct byte_range rest = { input->at, input->size };
	const char *problem;

	if (!stream->begun) {
		if (input->size < sizeof(start))
			return NULL;
		if (memcmp(input->at, &start, sizeof(start)) != 0)
			return "it is not in perf's pipe format";
		stream->begun = true;
		rest.at += sizeof(start);
		rest.size -= sizeof(start);
	}
	problem = take_records(stream, &rest, visit, context);
	input->size = rest.size;
	memmove(input->at, rest.at, rest.size);
	return problem;
}

static bool is_taken(const struct strings *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(names->items[i], name))
			return true;
	return false;
}

/* perf describes its events in their order: each with its attributes, its name and its ids. */
void stream_name_events(const struct stream *stream, struct strings *names)
{
	const struct bytes *feature = &stream->features[FEATURE_EVENT_DESC];
	struct byte_range rest = { feature->at, feature->size };
	uint32_t attr_size;

	range_take_number(&rest, sizeof(uint32_t));
	attr_size = range_take_number(&rest, sizeof(uint32_t));
	for (size_t i = 0; i < stream->events.count; i++) {
		char *name __free = NULL;
		struct byte_range text;
		uint32_t nr_ids;

		range_take(&rest, attr_size, 1);
		nr_ids = range_take_number(&rest, sizeof(uint32_t));
		text = range_take(&rest, range_take_number(&rest, sizeof(uint32_t)), 1);
		name = text.size ? xstrndup(text.at, text.size) : xstrdup("event");
		range_take(&rest, nr_ids, sizeof(uint64_t));
		strings_take(names, is_taken(names, name) ? xformat("%s #%zu", name, i + 1)
							  : xstrdup(name));
	}
}

void stream_free(struct stream *stream)
{
	for (size_t i = 0; i < stream->events.count; i++) {
		bytes_free(&stream->events.items[i].attr);
		bytes_free(&stream->events.items[i].ids);
	}
	for (size_t i = 0; i < NR_FEATURES; i++)
		bytes_free(&stream->features[i]);
	free(stream->events.items);
	free(stream->ids.items);
	bytes_free(&stream->input);
}
