/* SPDX-License-Identifier: GPL-2.0-only */
/* The recording and its windows file. A window is listed only after its samples are written. */
#ifndef PERFGATE_SIEVE_FILES_H
#define PERFGATE_SIEVE_FILES_H

#include "perfdata/build_ids.h"
#include "perfdata/data_writer.h"
#include "sieve/sampled.h"
#include "sieve/sieve.h"
#include "sieve/window_line.h"

struct sieve_files {
	struct data_writer data;
	const struct stream *stream;
	struct build_ids build_ids;
	struct sampled sampled;
	int windows_fd;
	uint64_t windows_size;
	/* What is yet to be flushed, and how many windows and samples it has. */
	struct bytes lines;
	uint64_t pending_windows, pending_typical, pending_samples;
	struct line_context line_context;
	/* Its counts of what was written, and its error, are kept up to date. */
	struct sieve_report *report;
};

/* After an error here or later, nothing more is written. */
void files_create(struct sieve_files *files, const struct sieve_config *config, uint64_t now);
/* For each record of KIND_CONTEXT, as soon as it comes. */
void files_note_binaries(struct sieve_files *files, const char *record, size_t size);
/* A stream_visitor and a window_visitor. */
void files_add_record(void *files, const char *record, struct record_facts facts);
void files_add_window(void *files, const struct timed_window *window);
void files_flush(struct sieve_files *files);
/* @more is NULL, or an object with further members. */
void files_add_totals(struct sieve_files *files, const struct durations *durations, uint64_t end,
		      json_t *more);
/* Last of all, copy the binaries that the kept samples may need into perf's cache. */
void files_cache_binaries(struct sieve_files *files, const struct build_id_plan *plan);
void files_free(struct sieve_files *files);

#endif
