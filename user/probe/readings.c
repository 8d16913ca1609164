// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <inttypes.h>
#include <string.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "probe/readings.h"
#include "util/diag.h"
#include "util/text.h"

#define MAX_READINGS 4096

struct number_type {
	/* In bytes; 0 if neither the probe nor a cast tells. */
	unsigned int size;
	bool is_signed;
};

static struct number_type type_of(const struct formula *formula)
{
	struct number_type type = {};

	for (size_t i = 0; i < formula->nr_steps; i++) {
		const struct step *step = &formula->steps[i];

		if (step->kind == STEP_ZERO_EXTEND || step->kind == STEP_SIGN_EXTEND)
			type = (struct number_type){ step->size, step->kind == STEP_SIGN_EXTEND };
		else if (step->kind == STEP_LOAD)
			type = (struct number_type){};
		else if (type.size)
			type.size = sizeof(uint64_t);
	}
	return type;
}

static int refuse_origin(const struct source *source, const struct term *term,
			 const struct arguments *arguments)
{
	size_t count = arguments->count;

	if (term->origin == ORIGIN_RETVAL)
		return source_fail(source, term->at, "there is no retval at %s\n  %s",
				   arguments->place, arguments->why_no_retval);
	if (!count)
		return source_fail(source, term->at, "there are no arguments to read at %s\n  %s",
				   arguments->place,
				   arguments->why_none ?: "choose a point that has some");
	if (term->argument < count)
		return source_fail(
			source, term->at,
			"arg%u of %s is not an integer or a pointer that perfgate can find\n  choose another argument",
			term->argument, arguments->place);
	return source_fail(
		source, term->at,
		"there is no arg%u to read at %s\n  the first is arg0, and the last arg%zu",
		term->argument, arguments->place, count - 1);
}

static int compile_term(const struct source *source, const struct term *term,
			const struct arguments *arguments, struct formula *formula)
{
	if (term->origin == ORIGIN_CONSTANT) {
		*formula = term->formula;
		return 0;
	}
	if (term->origin == ORIGIN_RETVAL)
		*formula = arguments->retval;
	else if (term->argument < arguments->count)
		*formula = arguments->items[term->argument];
	if (!formula->nr_steps)
		return refuse_origin(source, term, arguments);
	for (size_t i = 0; i < term->formula.nr_steps; i++)
		formula->steps[formula->nr_steps++] = term->formula.steps[i];
	return 0;
}

static int compile_value(const struct value *value, const struct arguments *arguments,
			 struct value_code *code)
{
	struct number_type type;

	if (!value)
		return 0;
	if (compile_term(&value->source, &value->number, arguments, &code->number) ||
	    compile_term(&value->source, &value->length, arguments, &code->length))
		return -1;
	type = type_of(&code->number);
	if (value->is_text && type.size && type.size < sizeof(void *))
		return source_fail(
			&value->source, value->number.at,
			"at %s this is a number of %u bits, not the address of a text\n"
			"  leave out str(), or choose another argument; the first is arg0",
			arguments->place, 8 * type.size);
	code->kind = type.is_signed ? YIELDS_SIGNED : YIELDS_UNSIGNED;
	if (value->is_text)
		code->kind = YIELDS_TEXT;
	return 0;
}

static bool is_ordering(const struct comparison *comparison)
{
	return !(comparison->accepted & ORDER_LESS) != !(comparison->accepted & ORDER_GREATER);
}

/* Refuse a comparison whose answer the type alone gives away. */
static int check_range(const struct comparison *comparison, struct number_type type)
{
	uint64_t most = UINT64_MAX >> (64 - 8 * type.size + type.is_signed);
	int64_t least = type.is_signed ? -(int64_t)most - 1 : 0;
	bool tests_sign =
		!comparison->number && (comparison->accepted == ORDER_LESS ||
					comparison->accepted == (ORDER_EQUAL | ORDER_GREATER));

	if (comparison->is_negative ? (int64_t)comparison->number >= least
				    : comparison->number <= most && (type.is_signed || !tests_sign))
		return 0;
	return source_fail(&comparison->value.source, comparison->at,
			   "the value is of type %c%u, so it is always from %" PRId64 " to %" PRIu64
			   "\n  cast it to another type, such as (%c%u)",
			   type.is_signed ? 's' : 'u', 8 * type.size, least, most,
			   type.is_signed ? 'u' : 's', 8 * type.size);
}

static size_t number_glob(struct readings *readings, const struct glob_code *glob)
{
	for (size_t i = 0; i < readings->globs.count; i++)
		if (!memcmp(&readings->globs.items[i], glob, sizeof(*glob)))
			return i;
	list_add(&readings->globs, *glob);
	return readings->globs.count - 1;
}

static int compile_comparison(struct readings *readings, const struct comparison *comparison,
			      const struct arguments *arguments, struct comparison_code *code)
{
	struct formula *formula = &code->value.number;

	if (compile_value(&comparison->value, arguments, &code->value))
		return -1;
	code->accepted = comparison->accepted;
	if (comparison->value.is_text) {
		code->operand = number_glob(readings, &comparison->glob);
		return 0;
	}
	code->operand = comparison->number;
	if (type_of(formula).size)
		return check_range(comparison, type_of(formula));
	/* An int of -1 leaves 0xffffffff in its register, and "retval < 0" must hold for it. */
	if (comparison->is_negative || (!comparison->number && is_ordering(comparison))) {
		formula->steps[formula->nr_steps++] = (struct step){ .kind = STEP_GUESS_SIGN };
		code->value.kind = YIELDS_SIGNED;
	}
	return 0;
}

static int compile(struct readings *readings, const struct span *span,
		   const struct arguments *arguments, struct reading *reading)
{
	reading->serves =
		span_is_point(span) ? __builtin_ctz(span_point_mask(span)) : READING_FOR_IN;
	if (!span_has_values(span))
		return 0;
	reading->memory = arguments->memory;
	reading->nr_comparisons = span->condition ? span->condition->count : 0;
	for (size_t i = 0; i < reading->nr_comparisons; i++)
		if (compile_comparison(readings, &span->condition->items[i], arguments,
				       &reading->comparisons[i]))
			return -1;
	return compile_value(span->label, arguments, &reading->label)
		       ?: compile_value(span->key, arguments, &reading->key);
}

static uint16_t number_reading(struct readings *readings, const struct reading *reading)
{
	for (size_t i = 0; i < readings->count; i++)
		if (!memcmp(&readings->items[i], reading, sizeof(*reading)))
			return i + 1;
	list_add(readings, *reading);
	return readings->count;
}

/* Other places may share the list at @first, so this returns a new one that ends with @last. */
/* NOLINTNEXTLINE(misc-no-recursion): a list has at most one reading for each span. */
static uint16_t append(struct readings *readings, uint16_t first, const struct reading *last)
{
	struct reading head;
	uint16_t rest;

	if (!first)
		return number_reading(readings, last);
	head = readings->items[first - 1];
	rest = head.next;
	head.next = 0;
	if (!memcmp(&head, last, sizeof(head)))
		return first;
	head.next = append(readings, rest, last);
	return number_reading(readings, &head);
}

int readings_add(struct readings *readings, uint16_t *first, const struct span *span,
		 const struct arguments *arguments)
{
	struct reading reading = {};

	if (compile(readings, span, arguments, &reading))
		return -1;
	*first = append(readings, *first, &reading);
	if (readings->count > MAX_READINGS)
		return fail(
			"values are read in more than %d ways\n  name fewer, or narrow the glob",
			MAX_READINGS);
	readings->has_values |= span_has_values(span);
	readings->labelled |= !!span->label;
	readings->keyed_pairs |= !!span->key << span->pair;
	return 0;
}

void readings_configure(const struct readings *readings, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);
	struct settings *settings = gate_settings(gate);

	if (!readings->has_values)
		return;
	settings->has_values = true;
	settings->labelled |= readings->labelled;
	settings->keyed_pairs = readings->keyed_pairs;
	bpf_map__set_max_entries(programs->maps.gate_readings, readings->count + 1);
	bpf_map__set_max_entries(programs->maps.gate_globs, readings->globs.count ?: 1);
}

int readings_load(const struct readings *readings, struct gate *gate)
{
	const struct programs *programs = gate_programs(gate);
	int error = 0;

	for (uint32_t i = 1; readings->has_values && i <= readings->count && !error; i++)
		error = bpf_map_update_elem(bpf_map__fd(programs->maps.gate_readings), &i,
					    &readings->items[i - 1], BPF_ANY);
	for (uint32_t i = 0; i < readings->globs.count && !error; i++)
		error = bpf_map_update_elem(bpf_map__fd(programs->maps.gate_globs), &i,
					    &readings->globs.items[i], BPF_ANY);
	return error ? fail_bpf("store the values to read") : 0;
}

void readings_free(struct readings *readings)
{
	free(readings->items);
	free(readings->globs.items);
}
