// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "perfdata/rewritten.h"

#define FEATURE_CLOCK_DATA 29
/* perf reads the clocks as it starts, and the windows file begins once it has listed its target. */
#define LONGEST_START_NS (600 * 1000000000ULL)

/* The feature's content. */
struct clock_data {
	uint32_t version, clock;
	uint64_t unix_ns, clock_ns;
};

struct moment {
	uint64_t time_ns;
	/* Wide, so that no thread has the id ANY_THREAD. */
	int64_t tid;
};

#define ANY_THREAD (-1)

struct moments {
	struct moment *items;
	size_t count;
};

void rewritten_open(struct rewritten *recording, const char *path)
{
	int fd __close = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat st;
	void *bytes;

	if (fd < 0 || fstat(fd, &st) || !S_ISREG(st.st_mode))
		return;
	bytes = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes != MAP_FAILED)
		recording->bytes = (struct byte_range){ bytes, st.st_size };
}

void rewritten_close(struct rewritten *recording)
{
	if (recording->bytes.at)
		munmap((void *)recording->bytes.at, recording->bytes.size);
}

static bool holds(const struct rewritten *recording, uint64_t offset, uint64_t size)
{
	return recording->bytes.at && offset <= recording->bytes.size &&
	       size <= recording->bytes.size - offset;
}

static bool copy(const struct rewritten *recording, uint64_t offset, void *to, size_t size)
{
	if (!holds(recording, offset, size))
		return false;
	memcpy(to, recording->bytes.at + offset, size);
	return true;
}

static bool read_header(const struct rewritten *recording, struct file_header *header)
{
	return copy(recording, 0, header, sizeof(*header)) && header->size == sizeof(*header) &&
	       holds(recording, header->data.offset, header->data.size);
}

bool rewritten_began_by(const struct rewritten *recording, uint64_t start_ns)
{
	const uint64_t bit = 1ULL << FEATURE_CLOCK_DATA;
	struct file_section section;
	struct file_header header;
	struct clock_data clocks;
	uint64_t place;

	if (!read_header(recording, &header) || !(header.features[0] & bit))
		return false;
	place = header.data.offset + header.data.size +
		__builtin_popcountll(header.features[0] & (bit - 1)) * sizeof(section);
	return copy(recording, place, &section, sizeof(section)) &&
	       copy(recording, section.offset, &clocks, sizeof(clocks)) &&
	       (!start_ns || start_ns - clocks.clock_ns < LONGEST_START_NS);
}

/* Each sample is listed twice: for its thread, and for any. */
static bool read_samples(const struct rewritten *recording, struct moments *moments)
{
	struct file_header header;
	struct perf_event_attr attr = {};
	struct perf_record record;
	struct byte_range rest;
	size_t place;

	if (!read_header(recording, &header) ||
	    !copy(recording, header.attrs.offset, &attr, PERF_ATTR_SIZE_VER0))
		return false;
	place = __builtin_popcountll(attr.sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
	rest = (struct byte_range){ recording->bytes.at + header.data.offset, header.data.size };
	while (records_next(&rest, &record) == WALK_RECORD) {
		uint64_t ids, time_ns;

		if (record.header.type != PERF_RECORD_SAMPLE)
			continue;
		if (!record_read_field(record.body, place, &ids) ||
		    !record_read_field(record.body, place + 1, &time_ns))
			return false;
		list_add(moments, (struct moment){ time_ns, (int64_t)(ids >> 32) });
		list_add(moments, (struct moment){ time_ns, ANY_THREAD });
	}
	return !rest.size;
}

static int compare(const void *first, const void *second)
{
	const struct moment *a = first, *b = second;

	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static size_t count_before(const struct moments *moments, struct moment moment)
{
	size_t low = 0, high = moments->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare(&moments->items[middle], &moment) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool counts_agree(const struct moments *moments, const struct windows_file *file)
{
	bool any = false;

	for (size_t i = 0; i < file->windows.count; i++) {
		const struct kept_window *window = &file->windows.items[i];
		int64_t tid = window->everyone ? ANY_THREAD : window->tid;
		size_t found = count_before(moments, (struct moment){ window->end_ns + 1, tid }) -
			       count_before(moments, (struct moment){ window->start_ns, tid });

		if (found != window->samples + window->blocked_samples)
			return false;
		any |= found > 0;
	}
	/* Windows with no samples are true of any recording, but belong to one with none. */
	return any || !moments->count;
}

bool rewritten_matches(const struct rewritten *recording, const struct windows_file *file)
{
	struct moments moments = {};
	bool matches =
		rewritten_began_by(recording, file->start_ns) && read_samples(recording, &moments);

	if (matches && moments.count)
		qsort(moments.items, moments.count, sizeof(*moments.items), compare);
	matches = matches && counts_agree(&moments, file);
	free(moments.items);
	return matches;
}
