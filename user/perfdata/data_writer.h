/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a seekable perf.data that is whole after each flush. */
#ifndef PERFGATE_PERFDATA_DATA_WRITER_H
#define PERFGATE_PERFDATA_DATA_WRITER_H

#include "perfdata/stream.h"

struct data_writer {
	int fd;
	/* As on the disk. */
	struct file_header header;
	struct file_section features[NR_FEATURES];
	/* Records that are yet to be flushed. */
	struct bytes pending;
	uint64_t sample_times[2];
	bool round_is_empty;
};

/* These two return false with errno set on failure, and the file stays as it last was. */

/* Take over the empty file @fd. @label goes right after the header, where perf does not look. */
bool data_writer_begin(struct data_writer *writer, int fd, const struct stream *stream,
		       const char *label);
bool data_writer_flush(struct data_writer *writer, const struct bytes *build_ids);

void data_writer_add(struct data_writer *writer, const char *record, struct record_facts facts);
uint64_t data_writer_size(const struct data_writer *writer);
void data_writer_free(struct data_writer *writer);

#endif
