/* SPDX-License-Identifier: GPL-2.0-only */
/* A histogram of how long windows last, with buckets on a logarithmic scale. */
#ifndef PERFGATE_BPF_SHARED_DURATIONS_H
#define PERFGATE_BPF_SHARED_DURATIONS_H

#include <linux/types.h>

#define BUCKETS_PER_DOUBLING 16
#define NR_BUCKETS 1024

struct durations {
	__u64 buckets[NR_BUCKETS];
};

static inline __u32 duration_bucket(__u64 ns)
{
	__u64 doublings = 0;

	/* Branch-free, and hidden from clang, or the verifier would follow every branch. */
	for (int shift = 32; shift; shift /= 2) {
		__u64 room = ((__u64)BUCKETS_PER_DOUBLING << shift) - 1 - ns;

		asm volatile("" : "+r"(room));
		room = (room >> 63) * shift;
		ns >>= room;
		doublings += room;
	}
	return (doublings * BUCKETS_PER_DOUBLING + ns) % NR_BUCKETS;
}

/* The shortest duration in @bucket. */
static inline __u64 bucket_start(__u32 bucket)
{
	__u32 doublings = bucket / BUCKETS_PER_DOUBLING;

	if (!doublings)
		return bucket;
	return (__u64)(BUCKETS_PER_DOUBLING + bucket % BUCKETS_PER_DOUBLING) << (doublings - 1);
}

#endif
