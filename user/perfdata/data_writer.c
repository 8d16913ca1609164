// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf looks for the table of features right after the data, but their sections may be
 * anywhere. Those that are known at the start go before the data, so that little follows it.
 */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "perfdata/data_writer.h"

static void set_feature(struct data_writer *writer, int feature, uint64_t offset, uint64_t size)
{
	writer->header.features[feature / 64] |= 1ULL << feature % 64;
	writer->features[feature] = (struct file_section){ offset, size };
}

static bool has_feature(const struct data_writer *writer, int feature)
{
	return writer->header.features[feature / 64] & 1ULL << feature % 64;
}

/* Returns where the bytes are in the file. */
static struct file_section add_aligned(struct bytes *head, const void *data, size_t size)
{
	struct file_section section = { head->size, size };

	bytes_add(head, data, size);
	bytes_add(head, &(uint64_t){ 0 }, -size % sizeof(uint64_t));
	return section;
}

bool data_writer_begin(struct data_writer *writer, int fd, const struct stream *stream,
		       const char *label)
{
	struct bytes head __cleanup(bytes_free) = {}, attrs __cleanup(bytes_free) = {};
	struct file_header *header = &writer->header;

	*writer = (struct data_writer){
		.fd = fd, .header = { .magic = PERF_MAGIC_BYTES, .size = sizeof(*header) }
	};
	bytes_add(&head, header, sizeof(*header));
	add_aligned(&head, label, strlen(label));
	for (size_t i = 0; i < stream->events.count; i++) {
		const struct stream_event *event = &stream->events.items[i];
		struct file_section ids = add_aligned(&head, event->ids.at, event->ids.size);

		bytes_add(&attrs, event->attr.at, event->attr.size);
		bytes_add(&attrs, &ids, sizeof(ids));
		header->attr_size = event->attr.size + sizeof(ids);
	}
	header->attrs = add_aligned(&head, attrs.at, attrs.size);
	for (int feature = 0; feature < NR_FEATURES; feature++) {
		const struct bytes *content = &stream->features[feature];

		if (content->size)
			set_feature(writer, feature,
				    add_aligned(&head, content->at, content->size).offset,
				    content->size);
	}
	if (stream->samples_branches)
		set_feature(writer, FEATURE_BRANCH_STACK, head.size, 0);
	set_feature(writer, FEATURE_SAMPLE_TIME, 0, 0);
	header->data.offset = head.size;
	return write_at(fd, head.at, head.size, 0);
}

void data_writer_add(struct data_writer *writer, const char *record, struct record_facts facts)
{
	/* The end of a round is only a hint for sorting, so it is safe to leave out. */
	if (facts.kind == KIND_ROUND && writer->round_is_empty)
		return;
	writer->round_is_empty = facts.kind == KIND_ROUND;
	bytes_add(&writer->pending, record, facts.size);
	if (!is_sample(facts))
		return;
	writer->sample_times[0] = MIN(writer->sample_times[0] ?: facts.time, facts.time);
	writer->sample_times[1] = MAX(writer->sample_times[1], facts.time);
}

uint64_t data_writer_size(const struct data_writer *writer)
{
	const struct file_section *last = &writer->features[FEATURE_BUILD_ID];

	return MAX(last->offset + last->size, writer->header.data.offset);
}

/* Add what follows the data, which ends at @end, to the pending bytes. */
static void add_trailer(struct data_writer *writer, uint64_t end, const struct bytes *build_ids)
{
	/* An empty table is not announced, so that perf looks for ids in the mappings. */
	if (build_ids->size)
		set_feature(writer, FEATURE_BUILD_ID, 0, 0);
	for (int feature = 0; feature < NR_FEATURES; feature++)
		end += has_feature(writer, feature) * sizeof(struct file_section);
	set_feature(writer, FEATURE_SAMPLE_TIME, end, sizeof(writer->sample_times));
	writer->features[FEATURE_BUILD_ID] =
		(struct file_section){ end + sizeof(writer->sample_times), build_ids->size };
	for (int feature = 0; feature < NR_FEATURES; feature++)
		if (has_feature(writer, feature))
			bytes_add(&writer->pending, &writer->features[feature],
				  sizeof(struct file_section));
	bytes_add(&writer->pending, writer->sample_times, sizeof(writer->sample_times));
	bytes_add(&writer->pending, build_ids->at, build_ids->size);
}

/*
 * Extend the file first, so that a full disk leaves it valid. While the old trailer is being
 * overwritten the header lists no features, which perf can do without.
 */
bool data_writer_flush(struct data_writer *writer, const struct bytes *build_ids)
{
	struct file_header *header = &writer->header, bare = *header;
	uint64_t old_end = header->data.offset + header->data.size,
		 old_size = data_writer_size(writer);
	struct bytes *pending = &writer->pending;
	size_t added = pending->size, overlap = old_size - old_end;
	struct file_section old_ids = writer->features[FEATURE_BUILD_ID];
	bool written;

	if (!added && (!header->data.size || build_ids->size == old_ids.size))
		return true;
	add_trailer(writer, old_end + added, build_ids);
	memset(bare.features, 0, sizeof(bare.features));
	written = write_at(writer->fd, pending->at + overlap, pending->size - overlap, old_size);
	pending->size = 0;
	if (!written) {
		int error = errno;

		writer->features[FEATURE_BUILD_ID] = old_ids;
		errno = ftruncate(writer->fd, (off_t)old_size) ? errno : error;
		return false;
	}
	header->data.size += added;
	return write_at(writer->fd, &bare, sizeof(bare), 0) &&
	       write_at(writer->fd, pending->at, overlap, old_end) &&
	       write_at(writer->fd, header, sizeof(*header), 0);
}

void data_writer_free(struct data_writer *writer)
{
	close_fd(&writer->fd);
	bytes_free(&writer->pending);
}
