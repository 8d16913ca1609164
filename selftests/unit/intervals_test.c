// SPDX-License-Identifier: GPL-2.0-only
#include "tap.h"
#include "util/intervals.h"

static struct interval many[500];

static void compare_with_a_search(struct intervals *index, size_t count)
{
	for (uint64_t time = 0; time < 1300; time++) {
		uint32_t tid = time % 5 == 4 ? EVERYONE : time % 5;
		const struct ints *found = intervals_find(index, tid, time);
		size_t holders = 0;

		for (size_t i = 0; i < count; i++) {
			bool holds = many[i].start <= time && time <= many[i].end &&
				     (many[i].tid == EVERYONE || many[i].tid == tid);

			CHECK(ints_contain(found, (int)i) == holds);
			holders += holds;
		}
		CHECK(found->count == holders);
	}
}

static void the_index_agrees_with_a_search(void)
{
	static const size_t counts[] = { 20, ARRAY_SIZE(many), 1, 0 };
	struct intervals index __cleanup(intervals_free) = {};

	compare_with_a_search(&index, 0);
	for (size_t round = 0; round < ARRAY_SIZE(counts); round++) {
		intervals_reset(&index, counts[round]);
		for (size_t i = 0; i < counts[round]; i++) {
			many[i].start = seeded_random() % 1000;
			many[i].end = many[i].start + seeded_random() % (i % 20 ? 10 : 300);
			many[i].tid = i % 7 ? seeded_random() % 3 : EVERYONE;
			many[i].number = (int)i;
			intervals_add(&index, many[i]);
		}
		intervals_index(&index);
		compare_with_a_search(&index, counts[round]);
	}
}

int main(void)
{
	RUN(the_index_agrees_with_a_search);
	return tap_done();
}
