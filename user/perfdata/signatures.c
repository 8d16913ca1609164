// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/data_writer.h"
#include "perfdata/records.h"
#include "perfdata/signatures.h"
#include "util/list.h"
#include "util/memory.h"

#define WORD sizeof(uint64_t)
#define MALFORMED "it is cut off or malformed"
/* Newer than Debian 12's headers. */
#define BRANCH_COUNTERS (1U << 19)
#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define ONE_WORD_FIELDS                                                                \
	(PERF_SAMPLE_IDENTIFIER | BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

struct event_id {
	uint64_t id;
	size_t event;
};

struct recording {
	uint64_t bits;
	struct {
		struct perf_event_attr *items;
		size_t count;
	} events;
	/* Sorted. */
	struct {
		struct event_id *items;
		size_t count;
	} ids;
	bool copies_stacks;
};

/* Returns the next @count items of @size bytes; or none, with @rest emptied, if it has fewer. */
static struct byte_range take(struct byte_range *rest, uint64_t count, size_t size)
{
	struct byte_range taken = { rest->at, count <= rest->size / size ? count * size : 0 };

	rest->size = taken.size || !count ? rest->size - taken.size : 0;
	rest->at += taken.size;
	return taken;
}

static uint64_t take_number(struct byte_range *rest, size_t size)
{
	struct byte_range bytes = take(rest, 1, size);
	uint64_t number = 0;

	memcpy(&number, bytes.at, bytes.size);
	return number;
}

static void skip_counts(struct byte_range *rest, uint64_t format)
{
	const uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	uint64_t nr_counts = format & PERF_FORMAT_GROUP ? take_number(rest, WORD) : 1;

	take(rest, __builtin_popcountll(format & times), WORD);
	take(rest, nr_counts,
	     WORD * (1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))));
}

static void skip_branches(struct byte_range *rest, uint64_t type)
{
	uint64_t nr_branches = take_number(rest, WORD);

	take(rest, !!(type & PERF_SAMPLE_BRANCH_HW_INDEX), WORD);
	take(rest, nr_branches, sizeof(struct perf_branch_entry));
	take(rest, type & BRANCH_COUNTERS ? nr_branches : 0, WORD);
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
	take(&rest, __builtin_popcountll(type & ONE_WORD_FIELDS), WORD);
	if (type & PERF_SAMPLE_READ)
		skip_counts(&rest, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		take(&rest, take_number(&rest, WORD), WORD);
	if (type & PERF_SAMPLE_RAW)
		take(&rest, take_number(&rest, sizeof(uint32_t)), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&rest, attr->branch_sample_type);
	if ((type & PERF_SAMPLE_REGS_USER) && take_number(&rest, WORD))
		clear_words(take(&rest, __builtin_popcountll(attr->sample_regs_user), WORD), bits);
	clear_words(take(&rest, take_number(&rest, WORD), 1), bits);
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

/* perf puts the id in the same place for all of its events. */
static const struct perf_event_attr *event_of(const struct recording *recording,
					      struct byte_range body)
{
	uint64_t type = recording->events.items[0].sample_type, id = 0;
	const struct event_id *found;

	if (recording->events.count == 1 || !recording->ids.count)
		return recording->events.items;
	record_read_field(
		body, type & PERF_SAMPLE_IDENTIFIER ? 0 : __builtin_popcountll(type & BEFORE_ID),
		&id);
	found = bsearch(&id, recording->ids.items, recording->ids.count, sizeof(*found),
			compare_keys);
	return found ? &recording->events.items[found->event] : NULL;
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
	take(&file, section.offset, 1);
	return take(&file, section.size, 1);
}

/* Each event has its attributes, and then the place of its ids. */
static void read_events(struct recording *recording, struct byte_range file,
			const struct file_header *header)
{
	struct byte_range rest = section_of(file, header->attrs);
	struct file_section ids;

	while (header->attr_size > sizeof(ids) && rest.size >= header->attr_size) {
		struct byte_range bytes = take(&rest, header->attr_size - sizeof(ids), 1);
		struct perf_event_attr attr = copy_attr(bytes.at, bytes.size);
		struct event_id id = { .event = recording->events.count };

		memcpy(&ids, take(&rest, 1, sizeof(ids)).at, sizeof(ids));
		for (size_t i = 0; record_read_field(section_of(file, ids), i, &id.id); i++)
			list_add(&recording->ids, id);
		list_add(&recording->events, attr);
		recording->copies_stacks |= !!(attr.sample_type & PERF_SAMPLE_STACK_USER);
	}
	list_sort_by_key(&recording->ids);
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
