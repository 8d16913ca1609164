// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/data_writer.h"
#include "perfdata/event_ids.h"
#include "perfdata/signatures.h"
#include "util/list.h"
#include "util/memory.h"

#define WORD sizeof(uint64_t)
#define MALFORMED "it is cut off or malformed"
/* Newer than Debian 12's headers. */
#define BRANCH_COUNTERS (1U << 19)
#define ONE_WORD_FIELDS                                                                \
	(PERF_SAMPLE_IDENTIFIER | BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

struct recording {
	uint64_t bits;
	struct {
		struct perf_event_attr *items;
		size_t count;
	} events;
	struct event_ids ids;
	bool copies_stacks;
};

static void skip_counts(struct byte_range *rest, uint64_t format)
{
	const uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	uint64_t nr_counts = format & PERF_FORMAT_GROUP ? range_take_number(rest, WORD) : 1;

	range_take(rest, __builtin_popcountll(format & times), WORD);
	range_take(rest, nr_counts,
		   WORD * (1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))));
}

static void skip_branches(struct byte_range *rest, uint64_t type)
{
	uint64_t nr_branches = range_take_number(rest, WORD);

	range_take(rest, !!(type & PERF_SAMPLE_BRANCH_HW_INDEX), WORD);
	range_take(rest, nr_branches, sizeof(struct perf_branch_entry));
	range_take(rest, type & BRANCH_COUNTERS ? nr_branches : 0, WORD);
}

/* A word with a higher bit is no address of user code. Others may be data, which perf never reads. */
static void clear_words(struct byte_range words, uint64_t bits)
{
	uint64_t word;

	for (size_t i = 0; record_read_field(words, i, &word); i++) {
		if (!(word & bits) || (word & ~bits) > bits)
			continue;
		word &= ~bits;
		memcpy((char *)words.at + i * WORD, &word, WORD);
	}
}

static void clear_body(struct byte_range rest, const struct perf_event_attr *attr, uint64_t bits)
{
	uint64_t type = attr->sample_type;

	if (!(type & PERF_SAMPLE_STACK_USER))
		return;
	range_take(&rest, __builtin_popcountll(type & ONE_WORD_FIELDS), WORD);
	if (type & PERF_SAMPLE_READ)
		skip_counts(&rest, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		range_take(&rest, range_take_number(&rest, WORD), WORD);
	if (type & PERF_SAMPLE_RAW)
		range_take(&rest, range_take_number(&rest, sizeof(uint32_t)), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&rest, attr->branch_sample_type);
	if ((type & PERF_SAMPLE_REGS_USER) && range_take_number(&rest, WORD))
		clear_words(range_take(&rest, __builtin_popcountll(attr->sample_regs_user), WORD),
			    bits);
	clear_words(range_take(&rest, range_take_number(&rest, WORD), 1), bits);
}

static struct perf_event_attr copy_attr(const void *bytes, size_t size)
{
	struct perf_event_attr attr = {};

	memcpy(&attr, bytes, MIN(size, sizeof(attr)));
	return attr;
}

void signatures_clear_sample(char *sample, const void *attr, size_t attr_size, uint64_t bits)
{
	struct perf_event_attr known = copy_attr(attr, attr_size);
	struct perf_event_header header;

	memcpy(&header, sample, sizeof(header));
	clear_body((struct byte_range){ sample + sizeof(header), header.size - sizeof(header) },
		   &known, bits);
}

static const struct perf_event_attr *event_of(const struct recording *recording,
					      struct byte_range body)
{
	const struct perf_event_attr *events = recording->events.items;
	size_t event;

	if (recording->events.count == 1 || !recording->ids.count)
		return events;
	return event_ids_find(&recording->ids, events->sample_type, body, &event) ? &events[event]
										  : NULL;
}

/* @rest is a part of the file @fd, which is mapped at @file. Not every file system can write through that. */
static const char *clear_records(const struct recording *recording, int fd, const char *file,
				 struct byte_range rest)
{
	char *copy __free = xzalloc(UINT16_MAX);
	const struct perf_event_attr *event;
	struct perf_record record;

	while (records_next(&rest, &record) == WALK_RECORD) {
		uint32_t type = record.header.type;

		if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2 ||
		    type == RECORD_AUXTRACE)
			return "it holds compressed or AUX data";
		event = type == PERF_RECORD_SAMPLE ? event_of(recording, record.body) : NULL;
		if (!event)
			continue;
		memcpy(copy, record.body.at, record.body.size);
		clear_body((struct byte_range){ copy, record.body.size }, event, recording->bits);
		if (memcmp(copy, record.body.at, record.body.size) != 0 &&
		    !write_at(fd, copy, record.body.size, record.body.at - file))
			return strerror(errno);
	}
	return rest.size ? MALFORMED : NULL;
}

static struct byte_range section_of(struct byte_range file, struct file_section section)
{
	range_take(&file, section.offset, 1);
	return range_take(&file, section.size, 1);
}

/* Each event has its attributes, and then the place of its ids. */
static void read_events(struct recording *recording, struct byte_range file,
			const struct file_header *header)
{
	struct byte_range rest = section_of(file, header->attrs);
	struct file_section ids;

	while (header->attr_size > sizeof(ids) && rest.size >= header->attr_size) {
		struct byte_range bytes = range_take(&rest, header->attr_size - sizeof(ids), 1);
		struct perf_event_attr attr = copy_attr(bytes.at, bytes.size);

		memcpy(&ids, range_take(&rest, 1, sizeof(ids)).at, sizeof(ids));
		event_ids_add(&recording->ids, section_of(file, ids), recording->events.count);
		list_add(&recording->events, attr);
		recording->copies_stacks |= !!(attr.sample_type & PERF_SAMPLE_STACK_USER);
	}
}

static const char *clear_file(struct recording *recording, const char *path, bool has_header)
{
	int fd __close = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	struct file_header header = {};
	const char *problem = NULL;
	struct byte_range file;
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return strerror(errno);
	if (!st.st_size)
		return NULL;
	file.size = st.st_size;
	file.at = mmap(NULL, file.size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (file.at == MAP_FAILED)
		return strerror(errno);
	header.data.size = file.size;
	if (has_header) {
		memcpy(&header, file.at, MIN(sizeof(header), file.size));
		read_events(recording, file, &header);
	}
	if (recording->copies_stacks)
		problem = clear_records(recording, fd, file.at, section_of(file, header.data));
	munmap((void *)file.at, file.size);
	return problem;
}

/* --threads and --kcore make a directory: "data", then bare records in "data.0" and so on. */
static const char *clear_directory(struct recording *recording, const char *directory)
{
	char *first __free = xformat("%s/data", directory);
	const char *problem = clear_file(recording, first, true);

	for (int i = 0; !problem && recording->copies_stacks; i++) {
		char *path __free = xformat("%s.%d", first, i);

		if (access(path, F_OK))
			break;
		problem = clear_file(recording, path, false);
	}
	return problem;
}

const char *signatures_clear(const char *path, uint64_t bits)
{
	struct recording recording = { .bits = bits };
	const char *problem = NULL;
	struct stat st;

	if (!bits || stat(path, &st))
		return NULL;
	if (S_ISDIR(st.st_mode))
		problem = clear_directory(&recording, path);
	else if (S_ISREG(st.st_mode))
		problem = clear_file(&recording, path, true);
	free(recording.events.items);
	free(recording.ids.items);
	return problem;
}
