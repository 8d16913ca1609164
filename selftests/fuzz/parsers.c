// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's entry to each parser that perfgate has. The input's first bytes choose which. */
#include <string.h>

#include "arch/arguments.h"
#include "perf/perf_options.h"
#include "perfdata/build_ids.h"
#include "perfdata/data_writer.h"
#include "perfdata/rewritten.h"
#include "perfdata/tally.h"
#include "probe/values.h"
#include "selftests/unit/read_elf.h"
#include "unwind/jit_code.h"
#include "unwind/jit_names.h"
#include "unwind/perf_map.h"
#include "util/diag.h"
#include "viewer/bins.h"
#include "viewer/by_label.h"
#include "viewer/pmus.h"
#include "viewer/shown.h"

static void read_recording(const uint8_t *bytes, size_t size)
{
	int fd __close = file_holding(bytes, size);
	char *path __free = xformat("/proc/self/fd/%d", fd);
	struct rewritten rewritten = { { (const char *)bytes, size } };
	struct kept_window window = { .end_ns = INT64_MAX, .samples = 1, .everyone = true };

	tally_add(&(struct tally){}, path);
	rewritten_matches(&rewritten, &(struct windows_file){ .windows = { &window, 1 } });
}

struct copy {
	struct build_ids build_ids;
	struct data_writer writer;
	uint64_t samples;
};

static void copy_record(void *context, const char *record, struct record_facts facts)
{
	struct copy *copy = context;
	struct code_mapping mapping;

	if (code_mapping_parse(&mapping, record, facts.size)) {
		build_ids_note(&copy->build_ids, &mapping);
		free(mapping.name);
	}
	data_writer_add(&copy->writer, record, facts);
	copy->samples += is_sample(facts);
	if (facts.kind == KIND_ROUND && !data_writer_flush(&copy->writer, &copy->build_ids.section))
		abort();
}

/* perf's pipe, in pieces. What is accepted must make a file that holds the same samples. */
static void read_stream(const uint8_t *bytes, size_t size)
{
	struct stream stream __cleanup(stream_free) = {};
	struct strings names __cleanup(strings_free) = {};
	int fd = file_holding("", 0);
	char *path __free = xformat("/proc/self/fd/%d", fd);
	size_t piece = 1 + size % 4096;
	struct tally tally = {};
	struct copy copy = {};

	data_writer_begin(&copy.writer, fd, &stream, "");
	for (size_t at = 0; at < size; at += piece) {
		bytes_add(&stream.input, bytes + at, size - at < piece ? size - at : piece);
		if (stream_parse(&stream, copy_record, &copy))
			break;
	}
	if (!data_writer_flush(&copy.writer, &copy.build_ids.section) ||
	    (!tally_add(&tally, path) && tally.samples != copy.samples))
		abort();
	data_writer_free(&copy.writer);
	stream_name_events(&stream, &names);
	data_writer_begin(&copy.writer, file_holding("", 0), &stream, "");
	data_writer_free(&copy.writer);
	build_ids_free(&copy.build_ids);
}

/* No label may be shown with a control character in it. */
static void read_labels(const struct windows_file *file)
{
	struct label_groups groups __cleanup(label_groups_free) = {};

	label_groups_make(&groups, file->windows.items, file->windows.count);
	for (size_t i = 0; i < groups.count; i++) {
		const struct kept_window *window = *groups.items[i].windows;
		char *shown __free = shown_label(window);

		for (const char *at = shown; *at; at++)
			if ((unsigned char)*at < ' ')
				abort();
		if (label_matches(window, "*") != !!window->label ||
		    label_group_percentile(&groups.items[i], 5000) < kept_window_ns(window))
			abort();
		local_time(window->start_unix_ns);
	}
}

/* A windows file, and after a zero byte what perf script might print for it. */
static void read_windows(const uint8_t *bytes, size_t size)
{
	struct windows_file file __cleanup(windows_file_free) = {};
	struct profile profile __cleanup(profile_free) = {};
	size_t length = strnlen((const char *)bytes, size);
	FILE *windows __fclose = fmemopen((void *)bytes, length, "r");
	char *problem __free = windows_file_parse(&file, windows);
	FILE *script __fclose = NULL;

	if (problem)
		return;
	if (file.counted && !windows_file_percentile(&file, 9990))
		abort();
	read_labels(&file);
	if (length + 1 >= size)
		return;
	script = fmemopen((void *)(bytes + length + 1), size - length - 1, "r");
	profile_read(&profile, script, file.windows.items, file.windows.count);
}

/* What perf script might print for a recording without windows, with times and without. */
static void read_plain(const uint8_t *bytes, size_t size)
{
	for (int untimed = 0; untimed < 2; untimed++) {
		struct profile profile __cleanup(profile_free) = {
			.untimed = untimed,
			.has_blocked = !untimed,
			.keep_samples = true,
		};
		FILE *script __fclose = fmemopen((void *)bytes, size, "r");
		struct bins bins __cleanup(bins_free) = {};

		profile_read_plain(&profile, script);
		bins_make(&bins, &profile);
		for (size_t i = 0; i < bins.cells.count; i++) {
			const struct profile_cell *cell = bins.cells.items[i].bytes;

			if ((size_t)cell->group >= bins.count)
				abort();
		}
	}
}

/* As a duration, as perf's help, and as a typed name with a symbol on the next line. */
static void read_text(const uint8_t *bytes, size_t size)
{
	struct perf_options options __cleanup(perf_options_free) = {};
	char *text __free = xstrndup((const char *)bytes, size);
	char *symbol = text + strcspn(text, "\n");
	bool negated;
	uint64_t ns;

	text_to_duration(text, &ns);
	build_id_parse(text, &(struct build_id){});
	text_to_percent(text, &(double){ 0 });
	json_decref(text_to_json(text));
	perf_options_parse(&options, text);
	free(event_across_pmus(&(struct strings){ (char *[]){ text, "cpu_core/cycles/" }, 2 }, 0));
	if (*symbol)
		*symbol++ = '\0';
	perf_option_by_name(&options, text, &negated);
	for (int glob = 0; glob < 2; glob++) {
		struct spelling spelling __cleanup(spelling_free) = {};

		spelling_init(&spelling, text, glob);
		spelling_matches(&spelling, symbol);
	}
	spelling_suggest(&(struct suggestion){ .typed = text }, symbol);
}

/* As a value, a condition and a USDT probe's operand. Each refusal must give one message. */
static void read_value(const uint8_t *bytes, size_t size)
{
	char *text __free = xstrndup((const char *)bytes, size);
	struct strings said __cleanup(strings_free) = {};
	struct condition *condition __free = NULL;
	struct value *value __free = NULL;
	struct usdt_operand operand;

	diag_divert(&said);
	value = value_parse("--label", text);
	condition = condition_parse("--if", text);
	diag_divert(NULL);
	if (said.count != (size_t)!value + !condition || (value && condition))
		abort();
	arch_parse_usdt_operand(text, &operand);
}

struct perf_map_reader {
	struct jit_names names;
	struct jit_code code;
	struct jit_range last;
};

static void take_map_line(void *context, const struct perf_map_line *line)
{
	struct perf_map_reader *reader = context;

	if (line->start >= line->end || strlen(line->text) > MAX_PERF_MAP_LINE)
		abort();
	/* Large ranges would only slow the fuzzer. */
	reader->last = (struct jit_range){
		.start = line->start,
		.end = line->end - line->start > 3 * JIT_PAGE_SIZE ? line->start + 1 : line->end,
		.mark = jit_names_match(&reader->names, line->text),
	};
	jit_code_add(&reader->code, reader->last);
}

static void check_page(void *context, uint64_t number, const struct jit_page *page)
{
	const struct jit_range *last = context;
	uint64_t at = last->start % JIT_PAGE_SIZE;

	if (number == last->start / JIT_PAGE_SIZE &&
	    (!page || (page->marks[at / 4] >> at % 4 * 2 & MARK_BITS) != last->mark))
		abort();
}

/* A perf map, in pieces. Its last line must win. */
static void read_perf_map(const uint8_t *bytes, size_t size)
{
	struct perf_map_reader reader = {};
	struct predicates predicates = {};
	struct perf_map_parser parser = {};
	size_t piece = 1 + size % 512;

	predicates_add(&predicates, MARK_FOR_UNDER, "jit:checkout");
	predicates_add(&predicates, MARK_FOR_NOT_UNDER, "jit:py::log*");
	jit_names_init(&reader.names, &predicates);
	for (size_t at = 0; at < size; at += piece)
		perf_map_parse(&parser, (const char *)bytes + at,
			       size - at < piece ? size - at : piece, take_map_line, &reader);
	jit_code_flush(&reader.code, check_page, &reader.last);
	jit_code_free(&reader.code);
	jit_names_free(&reader.names);
	bytes_free(&parser.partial);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size >= SELFMAG && !memcmp(bytes, ELFMAG, SELFMAG))
		read_elf(bytes, size);
	else if (size > strlen(PERF_MAGIC) &&
		 !memcmp(bytes, PERF_MAGIC "\x10", strlen(PERF_MAGIC) + 1))
		read_stream(bytes, size);
	else if (size >= strlen("PERF") && !memcmp(bytes, "PERF", strlen("PERF")))
		read_recording(bytes, size);
	else if (size > sizeof(uint32_t) && !bytes[2] && !bytes[3])
		read_frames(bytes, size);
	else if (size && *bytes == '{')
		read_windows(bytes, size);
	else if (size > 1 && *bytes == '#')
		read_plain(bytes + 1, size - 1);
	else if (size && *bytes == '?')
		read_value(bytes + 1, size - 1);
	else if (size && *bytes == '7')
		read_perf_map(bytes, size);
	else
		read_text(bytes, size);
	return 0;
}
