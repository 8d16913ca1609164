/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading what perf record writes to a pipe. */
#ifndef PERFGATE_PERFDATA_STREAM_H
#define PERFGATE_PERFDATA_STREAM_H

#include "perfdata/event_ids.h"
#include "util/bytes.h"
#include "util/list.h"

enum record_kind {
	/* Mappings, names and the like, which any sample may need. */
	KIND_CONTEXT,
	KIND_ROUND,
	/* The rest happen to one thread at one time. */
	KIND_SAMPLE,
	KIND_BLOCKED_SAMPLE,
	KIND_SWITCH_IN,
	KIND_SWITCH_OUT,
	KIND_THROTTLE,
	KIND_UNTHROTTLE,
};

struct record_facts {
	uint64_t time;
	uint32_t tid;
	uint16_t size;
	uint16_t kind : 4;
	/* For a sample, its place among the stream's events. */
	uint16_t event : 12;
};

static inline bool is_sample(struct record_facts facts)
{
	return facts.kind == KIND_SAMPLE || facts.kind == KIND_BLOCKED_SAMPLE;
}

struct stream_event {
	struct bytes attr, ids;
	/* That of its samples. */
	enum record_kind kind;
};

/* A zeroed one is at the start of a stream. */
struct stream {
	/* What a file has in its header, and a pipe at its start. */
	struct {
		struct stream_event *items;
		size_t count;
	} events;
	struct bytes features[NR_FEATURES];
	bool samples_branches;

	/* The bytes that make no whole record yet. Add more with bytes_reserve(). */
	struct bytes input;
	bool begun;
	/* The list of events is complete, then. */
	bool has_samples;
	uint64_t sample_type;
	/* As perf's LOST records count them. */
	uint64_t lost_records;
	struct event_ids ids;
};

typedef void (*stream_visitor)(void *context, const char *record, struct record_facts facts);

/* Visit each whole record of the input that belongs in a file's data. Returns NULL, or what is wrong. */
const char *stream_parse(struct stream *stream, stream_visitor visit, void *context);
/* The process of a sample that stream_parse() has accepted. */
uint32_t stream_sample_pid(const struct stream *stream, const char *record);
/* Add a name for each event to @names. No two are the same. */
void stream_name_events(const struct stream *stream, struct strings *names);
void stream_free(struct stream *stream);

#endif
