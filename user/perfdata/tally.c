// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <zstd.h>

#include "perfdata/records.h"
#include "perfdata/tally.h"
#include "util/memory.h"

#define MALFORMED "it is cut off or malformed"
/* A record's size is 16 bits, so this always has room for the rest of one. */
#define BUFFER_SIZE (4 << 16)

struct buffer {
	size_t length;
	char bytes[BUFFER_SIZE];
};

struct reader {
	struct tally *tally;
	struct buffer plain;
	/* Compressed records form one stream, in which a record may span two of them. */
	struct buffer inflated;
	ZSTD_DStream *zstd;
};

/* Each takes a whole record, and says whether it was well formed. */
typedef bool (*record_fn)(struct reader *reader, const struct perf_record *record);

static bool count_record(struct reader *reader, const struct perf_record *record)
{
	struct tally *tally = reader->tally;

	if (tally->visit)
		tally->visit(tally->context, record->start, record->header.size);
	tally->samples += record->header.type == PERF_RECORD_SAMPLE;
	tally->throttles += record->header.type == PERF_RECORD_THROTTLE;
	return record_count_lost(record, &tally->lost_records);
}

/* Take the whole records out of @buffer. */
static bool drain(struct reader *reader, struct buffer *buffer, record_fn take)
{
	struct byte_range rest = { buffer->bytes, buffer->length };
	struct perf_record record;
	enum walk_result result;

	while ((result = records_next(&rest, &record)) == WALK_RECORD)
		if (!take(reader, &record))
			return false;
	buffer->length = rest.size;
	memmove(buffer->bytes, rest.at, rest.size);
	return result != WALK_MALFORMED;
}

static bool inflate(struct reader *reader, const char *bytes, size_t size)
{
	struct buffer *buffer = &reader->inflated;
	ZSTD_inBuffer in = { .src = bytes, .size = size };
	ZSTD_outBuffer out = { .dst = buffer->bytes, .size = BUFFER_SIZE };

	reader->zstd = reader->zstd ?: ZSTD_createDStream();
	do {
		out.pos = buffer->length;
		if (!reader->zstd || ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &in)))
			return false;
		buffer->length = out.pos;
		if (!drain(reader, buffer, count_record))
			return false;
	} while (in.pos < in.size || out.pos == out.size);
	return true;
}

static bool take_record(struct reader *reader, const struct perf_record *record)
{
	struct byte_range body = record->body;
	uint64_t size;

	if (record->header.type == RECORD_COMPRESSED)
		return inflate(reader, body.at, body.size);
	/* This kind is padded, so it starts with the size of its data. */
	if (record->header.type == RECORD_COMPRESSED2)
		return record_read_field(body, 0, &size) && size <= body.size - sizeof(size) &&
		       inflate(reader, body.at + sizeof(size), size);
	return count_record(reader, record);
}

static const char *read_records(struct tally *tally, FILE *file, uint64_t size)
{
	struct reader *reader __free = xzalloc(sizeof(*reader));
	struct buffer *buffer = &reader->plain;
	bool good = true;

	reader->tally = tally;
	while (good && size) {
		size_t got = fread(buffer->bytes + buffer->length, 1,
				   MIN(size, BUFFER_SIZE - buffer->length), file);

		buffer->length += got;
		size -= got;
		good = got && drain(reader, buffer, take_record);
	}
	ZSTD_freeDStream(reader->zstd);
	return good && !buffer->length ? NULL : MALFORMED;
}

static const char *read_file(struct tally *tally, const char *path, bool has_header)
{
	FILE *file __fclose = NULL;
	struct file_header header;
	struct stat st;

	if (stat(path, &st))
		return strerror(errno);
	if (!S_ISREG(st.st_mode))
		return "it is not a regular file";
	file = fopen(path, "re");
	if (!file)
		return strerror(errno);
	if (!has_header)
		return read_records(tally, file, st.st_size);
	if (fread(&header, sizeof(header), 1, file) != 1 ||
	    memcmp(header.magic, PERF_MAGIC, sizeof(header.magic)) != 0 ||
	    header.size < sizeof(header) || fseeko(file, (off_t)header.data.offset, SEEK_SET))
		return MALFORMED;
	return read_records(tally, file, header.data.size);
}

/* --threads and --kcore make a directory: "data", then bare records in "data.0" and so on. */
static const char *read_directory(struct tally *tally, const char *directory)
{
	char *first __free = xformat("%s/data", directory);
	const char *problem = read_file(tally, first, true);
	struct stat st;

	for (int i = 0; !problem; i++) {
		char *path __free = xformat("%s.%d", first, i);

		if (stat(path, &st))
			break;
		problem = read_file(tally, path, false);
	}
	return problem;
}

const char *tally_add(struct tally *tally, const char *path)
{
	struct stat st;

	if (!stat(path, &st) && S_ISDIR(st.st_mode))
		return read_directory(tally, path);
	return read_file(tally, path, true);
}
