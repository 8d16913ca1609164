// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

#include "perfdata/tally.h"
#include "tap.h"
#include "util/memory.h"

#define HEADER_SIZE 104
#define SAMPLES 3000

struct bytes {
	size_t size;
	char data[1 << 21];
};

static struct bytes records, packed;

static void add_record(struct bytes *to, uint32_t type, const void *body, size_t size)
{
	struct perf_event_header header = { .type = type, .size = sizeof(header) + size };

	memcpy(to->data + to->size, &header, sizeof(header));
	memcpy(to->data + to->size + sizeof(header), body, size);
	to->size += header.size;
}

static void make_records(void)
{
	static const char sample[512];
	static char stream[1 << 20];
	size_t size;

	for (int i = 0; i < SAMPLES; i++)
		add_record(&records, PERF_RECORD_SAMPLE, sample, seeded_random() % 64 * 8UL);
	add_record(&records, PERF_RECORD_THROTTLE, sample, 24);
	add_record(&records, PERF_RECORD_LOST, (uint64_t[]){ 99, 7 }, 16);

	/* perf cuts its one stream wherever a record is full. */
	size = ZSTD_compress(stream, sizeof(stream), records.data, records.size, 1);
	for (size_t at = 0; at < size; at += 1001)
		add_record(&packed, 81, stream + at, MIN(1001, size - at));
}

static const char *count(const struct bytes *body, size_t claimed, struct tally *tally)
{
	uint64_t header[HEADER_SIZE / 8] = { [1] = HEADER_SIZE, [5] = HEADER_SIZE, [6] = claimed };
	int fd __close = memfd_create("perf.data", 0);
	char *path __free = xformat("/proc/self/fd/%d", fd);

	memcpy(header, "PERFILE2", sizeof(*header));
	CHECK(write(fd, header, sizeof(header)) == sizeof(header));
	CHECK(write(fd, body->data, body->size) == (ssize_t)body->size);
	return tally_add(tally, path);
}

static void check_counts(const struct bytes *body)
{
	struct tally tally = {};

	CHECK_TEXT(count(body, body->size, &tally), NULL);
	CHECK(tally.samples == SAMPLES);
	CHECK(tally.throttles == 1);
	CHECK(tally.lost_records == 7);
}

static void plain_records(void)
{
	check_counts(&records);
}

static void compressed_records(void)
{
	check_counts(&packed);
}

static void cut_off_files_are_not_counted(void)
{
	struct tally tally = {};

	CHECK(count(&records, records.size + 8, &tally));
	CHECK(count(&records, records.size - 8, &tally));
	CHECK(tally_add(&tally, "/dev/null"));
	CHECK(tally_add(&tally, "/proc/self/exe"));
}

static void damaged_files_end_the_count(void)
{
	static struct bytes damaged;
	int refused = 0;

	for (int round = 0; round < 300; round++) {
		struct tally tally = {};

		damaged = round % 2 ? records : packed;
		for (int i = 0; i < 200; i++)
			damaged.data[seeded_random() % damaged.size] = (char)seeded_random();
		refused += count(&damaged, damaged.size, &tally) != NULL;
	}
	CHECK(refused > 150);
}

int main(void)
{
	make_records();
	RUN(plain_records);
	RUN(compressed_records);
	RUN(cut_off_files_are_not_counted);
	RUN(damaged_files_end_the_count);
	return tap_done();
}
