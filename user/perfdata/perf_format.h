/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's own formats, whose headers are not installed. */
#ifndef PERFGATE_PERFDATA_PERF_FORMAT_H
#define PERFGATE_PERFDATA_PERF_FORMAT_H

#include <linux/perf_event.h>
#include <stdint.h>

#define PERF_MAGIC "PERFILE2"
/* For a header's field, which has no room for a string's NUL. */
#define PERF_MAGIC_BYTES                               \
	{                                              \
		'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' \
	}

#define RECORD_HEADER_ATTR 64
#define RECORD_HEADER_TRACING_DATA 66
#define RECORD_FINISHED_ROUND 68
#define RECORD_AUXTRACE 71
#define RECORD_HEADER_FEATURE 80
#define RECORD_COMPRESSED 81
#define RECORD_COMPRESSED2 83

#define FEATURE_TRACING_DATA 1
#define FEATURE_BUILD_ID 2
#define FEATURE_EVENT_DESC 12
#define FEATURE_BRANCH_STACK 15
#define FEATURE_SAMPLE_TIME 21
#define NR_FEATURES 256

struct file_section {
	uint64_t offset, size;
};

struct file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct file_section attrs, data, event_types;
	/* A bit for each. Their sections are listed right after the data. */
	uint64_t features[NR_FEATURES / 64];
};

#endif
