// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/version.h>
#include <string.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "unwind/jit.h"
#include "unwind/kernel_code.h"
#include "unwind/mapped_files.h"
#include "unwind/store.h"
#include "unwind/walker.h"
#include "util/deadline.h"
#include "util/diag.h"
#include "util/text.h"

/* Each file is asked for once, so this holds far more requests than are ever waiting. */
#define REQUEST_RING_SIZE (256 << 10)

struct marked_code {
	struct code_ranges uses[NR_MARK_USES];
};

struct walker {
	const struct predicates *predicates;
	/* If not NULL, the code that --under names has been found already. */
	const struct code_ranges *timed;
	struct walk_settings settings;
	struct strings description;
	/* For each predicate that names user code. */
	struct range_search *searches[MAX_PREDICATES];
	/* For each that names kernel functions. */
	struct kernel_symbols kernel_functions[MAX_PREDICATES];
	struct rule_set *rules;
	struct image *vdso;
	/* The files that are known at the start, how many of them have a table, and their marks. */
	const struct images *images;
	size_t nr_tables;
	struct marked_code marked;
	/* The files whose tables were asked for during the recording. */
	struct strings late_files;
	struct table_store store;
	struct ring_buffer *requests;
	/* NULL unless a name is jit:NAME. */
	struct jit *jit;
};

static void marked_code_free(struct marked_code *marked)
{
	for (size_t i = 0; i < NR_MARK_USES; i++)
		code_ranges_free(&marked->uses[i]);
}

/* In a file that was not among those first searched. */
static void find_more_code(const struct walker *walker, const struct image *image,
			   struct marked_code *marked)
{
	for (size_t i = 0; i < walker->predicates->count; i++)
		if (walker->searches[i])
			range_search_extend(walker->searches[i], image,
					    &marked->uses[walker->predicates->items[i].mark - 1]);
}

static int find_user_code(struct walker *walker, size_t index, struct image_set *images,
			  const struct target *target, struct marked_code *marked)
{
	const struct predicate *predicate = &walker->predicates->items[index];
	struct code_ranges *ranges = &marked->uses[predicate->mark - 1];

	walker->settings.user_marks |= predicate->mark;
	if (walker->timed && predicate->mark == MARK_FOR_UNDER)
		return 0;
	walker->searches[index] =
		range_search_start(predicate->option, predicate->name, images, target, ranges);
	return walker->searches[index] ? 0 : -1;
}

static void describe_ranges(struct walker *walker, const char *use,
			    const struct code_ranges *ranges)
{
	for (size_t i = 0; i < ranges->count; i++) {
		const struct code_range *range = &ranges->items[i];

		strings_take(&walker->description,
			     xformat("%s %s 0x%" PRIx64 "-0x%" PRIx64 " %s in %s", use, range->what,
				     range->start, range->end, range->label,
				     image_name(range->image)));
	}
}

static int plan_jit(struct walker *walker, const struct predicate *predicate,
		    const struct target *target)
{
	walker->settings.user_marks |= predicate->mark;
	walker->settings.jit = true;
	if (!walker->jit)
		walker->jit = jit_plan(walker->predicates, target, &walker->description);
	return walker->jit ? 0 : -1;
}

static int find_code(struct walker *walker, struct image_set *images, const struct target *target,
		     struct marked_code *marked)
{
	for (size_t i = 0; i < walker->predicates->count; i++) {
		const struct predicate *predicate = &walker->predicates->items[i];
		int error;

		walker->settings.marks |= predicate->mark;
		if (predicate->kind == CODE_USER)
			error = find_user_code(walker, i, images, target, marked);
		else if (predicate->kind == CODE_JIT)
			error = plan_jit(walker, predicate, target);
		else
			error = kernel_code_mark(predicate, &walker->settings,
						 &walker->kernel_functions[i],
						 &walker->description);
		if (error)
			return -1;
	}
	for (size_t i = 0; i < walker->predicates->count; i++)
		if (walker->searches[i])
			range_search_catch_up(walker->searches[i], images,
					      &marked->uses[walker->predicates->items[i].mark - 1]);
	for (size_t i = 0; walker->timed && i < walker->timed->count; i++) {
		struct code_range range = walker->timed->items[i];

		range.label = xstrdup(range.label);
		list_add(&marked->uses[MARK_FOR_UNDER - 1], range);
	}
	describe_ranges(walker, "under", &marked->uses[MARK_FOR_UNDER - 1]);
	describe_ranges(walker, "not-under", &marked->uses[MARK_FOR_NOT_UNDER - 1]);
	return 0;
}

static int check_kernel(const struct walker *walker)
{
	if (!walker->settings.user_marks || version_reads_user_in_interrupts(kernel_version()))
		return 0;
	return fail(
		"walking a user stack could lock up this kernel, or it has no vDSO to tell its version by\n"
		"  boot Linux 6.1.36 or a later 6.1, or 6.3.10 or later; or use --in");
}

static int open_files(struct walker *walker, struct image_set *images, const struct target *target)
{
	if (!walker->settings.user_marks)
		return 0;
	walker->images = &images->all;
	walker->vdso = mapped_vdso_open();
	if (!walker->vdso)
		return fail("cannot copy the vDSO: %s\n  check the limits on memory and open files",
			    strerror(errno));
	return image_set_load(images, target);
}

struct walker *walker_plan(const struct predicates *predicates, const struct code_ranges *timed,
			   struct image_set *images, const struct target *target)
{
	struct walker *walker = xzalloc(sizeof(*walker));

	walker->predicates = predicates;
	walker->timed = timed;
	walker->settings.stamps_late = kernel_version() < KERNEL_VERSION(6, 3, 0);
	walker->settings.page_shift = __builtin_ctz(getpagesize());
	walker->settings.keep_undecided = predicates->keep_undecided;
	walker->rules = rule_set_new();
	if (!find_code(walker, images, target, &walker->marked) && !check_kernel(walker) &&
	    !open_files(walker, images, target))
		return walker;
	walker_free(walker);
	return NULL;
}

void walker_describe(const struct walker *walker, FILE *out)
{
	for (size_t i = 0; i < walker->description.count; i++) {
		text_mask_controls(walker->description.items[i], "");
		fprintf(out, "%s\n", walker->description.items[i]);
	}
}

void walker_configure(struct walker *walker, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	walker->store = (struct table_store){ .gate = gate, .rules = walker->rules };
	gate_settings(gate)->has_predicates = true;
	gate_settings(gate)->walks_kernel_stack = walker->settings.nr_kernel_ranges > 0;
	programs->rodata_walk->walk_settings = walker->settings;
	bpf_program__set_autoload(programs->progs.perfgate_under, true);
	bpf_program__set_autoload(programs->progs.perfgate_read_code,
				  walker->settings.nr_kernel_ranges);
	bpf_map__set_max_entries(programs->maps.walk_requests, REQUEST_RING_SIZE);
	table_store_configure(gate);
	if (walker->jit)
		jit_configure(walker->jit, gate);
}

static int add_late_table(struct walker *walker, const struct file_key *key,
			  const struct image *image)
{
	struct marked_code marked __cleanup(marked_code_free) = {};
	struct unwind_table table __cleanup(unwind_table_free) = {};

	strings_add(&walker->late_files, image_name(image));
	find_more_code(walker, image, &marked);
	return unwind_table_build(&table, image, walker->rules, marked.uses)
		       ?: table_store_add(&walker->store, key, &table, image_name(image));
}

/* The recording goes on whatever happens here. Samples in a file with no table are undecided. */
static void answer_for_file(struct walker *walker, const struct unwind_request *request)
{
	enum mapped_file_problem problem;
	struct image *image = mapped_file_open(request, &problem);
	struct file_key key;
	int error;

	if (!image && problem == MAPPED_FILE_GONE)
		table_store_forget(&walker->store, &request->file);
	else if (!image)
		table_store_decline(&walker->store, &request->file,
				    problem == MAPPED_FILE_NOT_ELF ? TABLE_NOT_ELF : TABLE_FAILED);
	if (!image)
		return;
	error = table_store_identify(&walker->store, image, &key);
	if (!error && memcmp(&key, &request->file, sizeof(key)) != 0)
		table_store_forget(&walker->store, &request->file);
	else if (error || add_late_table(walker, &key, image))
		table_store_decline(&walker->store, &request->file, TABLE_FAILED);
	image_close(image);
}

static int answer(void *context, void *data, size_t size __maybe_unused)
{
	struct walker *walker = context;

	/* Tables take milliseconds each, and a perf map's lines should not wait for them all. */
	if (walker->jit)
		jit_serve(walker->jit);
	answer_for_file(walker, data);
	return 0;
}

static int make_table(struct walker *walker, const struct image *image)
{
	struct unwind_table table __cleanup(unwind_table_free) = {};
	struct file_key key = {};

	if (unwind_table_build(&table, image, walker->rules, walker->marked.uses))
		return -1;
	strings_take(&walker->description,
		     xformat("table %zu rows for %s", table.count, image_name(image)));
	if (!walker->store.gate)
		return 0;
	if (image != walker->vdso && table_store_identify(&walker->store, image, &key))
		return -1;
	return table_store_add(&walker->store, &key, &table, image_name(image));
}

int walker_make_tables(struct walker *walker)
{
	const struct images *images = walker->images;

	for (; images && walker->nr_tables <= images->count; walker->nr_tables++)
		if (make_table(walker, walker->nr_tables < images->count
					       ? images->items[walker->nr_tables]
					       : walker->vdso))
			return -1;
	return 0;
}

int walker_start(struct walker *walker)
{
	struct programs *programs = gate_programs(walker->store.gate);
	struct file_key unused;

	/* This also tells the filter which pid namespace is ours. */
	if (walker->vdso && table_store_identify(&walker->store, walker->vdso, &unused))
		return -1;
	for (size_t i = 0; i < walker->predicates->count; i++)
		kernel_code_warn_of_tail_calls(walker->store.gate, &walker->predicates->items[i],
					       &walker->settings, &walker->kernel_functions[i]);
	walker->requests =
		ring_buffer__new(bpf_map__fd(programs->maps.walk_requests), answer, walker, NULL);
	if (!walker->requests)
		return fail_bpf("map the filter's requests");
	return walker->jit ? jit_start(walker->jit, walker_request_fd(walker)) : 0;
}

void walker_follow(struct walker *walker, const struct target *target)
{
	if (walker->jit)
		jit_follow(walker->jit, target);
}

int walker_request_fd(const struct walker *walker)
{
	return ring_buffer__epoll_fd(walker->requests);
}

uint64_t walker_serve(struct walker *walker)
{
	ring_buffer__consume(walker->requests);
	return walker->jit ? jit_serve(walker->jit) : NEVER;
}

void walker_conclude(struct walker *walker, struct strings *lines)
{
	if (walker->jit)
		jit_conclude(walker->jit, lines);
}

void walker_count(const struct walker *walker, uint64_t outcomes[NR_WALK_OUTCOMES])
{
	int map = bpf_map__fd(gate_programs(walker->store.gate)->maps.walk_outcomes);

	for (uint32_t outcome = 0; outcome < NR_WALK_OUTCOMES; outcome++)
		outcomes[outcome] = map_sum_over_cpus(map, outcome);
}

const struct strings *walker_late_files(const struct walker *walker)
{
	return &walker->late_files;
}

void walker_free(struct walker *walker)
{
	if (!walker)
		return;
	jit_free(walker->jit);
	ring_buffer__free(walker->requests);
	marked_code_free(&walker->marked);
	for (size_t i = 0; i < walker->predicates->count; i++) {
		range_search_free(walker->searches[i]);
		kernel_symbols_free(&walker->kernel_functions[i]);
	}
	if (walker->vdso)
		image_close(walker->vdso);
	rule_set_free(walker->rules);
	strings_free(&walker->description);
	strings_free(&walker->late_files);
	free(walker);
}
