// SPDX-License-Identifier: GPL-2.0-only
#include "arch/stack.h"
#include "elf/machine.h"
#include "unwind/lagging.h"

/* An instruction, and the rule that holds before it. */
struct step {
	uint64_t address;
	struct unwind_rule rule;
};

struct steps {
	struct step *items;
	size_t count;
};

/* The search of one function. */
struct search {
	const struct image *image;
	const struct rule_ranges *ranges;
	struct rule_ranges *mended;
	struct extent code;
	/* For each of its bytes. */
	bool *is_reached;
	/* Those behind calls wait: one that never returns may precede code with no frame. */
	struct steps pending, behind_calls;
	/* The rule inside the frame, once a call or an indirect jump has shown it. */
	struct unwind_rule body;
	bool jumps_without_frame;
};

static const struct unwind_rule *told_at(const struct search *search, uint64_t address)
{
	const struct rule_range *range = rule_ranges_find(search->ranges, address);

	return rule_set_at(search->ranges->set, range ? range->rule : 0);
}

/* Data that goes by the stack pointer is as good as a rule that goes by the frame pointer. */
static bool lags(const struct unwind_rule *told, const struct unwind_rule *found)
{
	if (told->kind != RULE_REGISTER ||
	    (told->base != native_machine.dwarf_sp && told->base != native_machine.dwarf_fp))
		return false;
	if (told->return_at != found->return_at)
		return true;
	return told->base == found->base ? told->cfa_offset != found->cfa_offset
					 : told->base != native_machine.dwarf_sp;
}

static void compare(struct search *search, const struct instruction *insn,
		    const struct unwind_rule *rule)
{
	const struct unwind_rule *told = told_at(search, insn->address);

	if ((insn->flow != FLOW_CALL || lagging_omits_push(told)) && lags(told, rule))
		rule_ranges_add(search->mended, insn->address, insn->next, rule);
}

static void note_body(struct search *search, const struct instruction *insn,
		      const struct unwind_rule *rule)
{
	if (insn->flow != FLOW_CALL && (insn->flow != FLOW_JUMP || insn->target))
		return;
	if (rule->cfa_offset)
		search->body = *rule;
	else
		search->jumps_without_frame = true;
}

static void take_step(struct search *search, struct step step)
{
	uint64_t into = step.address - search->code.start;
	struct instruction insn;

	if (into >= search->code.end - search->code.start || search->is_reached[into] ||
	    !decode(search->image, step.address, search->code.end, &insn))
		return;
	for (size_t i = 0; i < insn.length; i++)
		search->is_reached[into + i] = true;
	compare(search, &insn, &step.rule);
	note_body(search, &insn, &step.rule);
	if (!stack_follow(&insn, &step.rule))
		return;
	if (insn.flow == FLOW_JUMP || insn.flow == FLOW_BRANCH)
		list_add(&search->pending, (struct step){ insn.target, step.rule });
	step.address = insn.next;
	if (insn.flow == FLOW_CALL)
		list_add(&search->behind_calls, step);
	else if (insn.flow == FLOW_ON || insn.flow == FLOW_BRANCH)
		list_add(&search->pending, step);
}

static void search_from(struct search *search, struct step first)
{
	take_step(search, first);
	while (search->pending.count || search->behind_calls.count) {
		struct steps *steps =
			search->pending.count ? &search->pending : &search->behind_calls;

		take_step(search, steps->items[--steps->count]);
	}
}

/* The resolver's data shows what it is from its second instruction on, behind a landing pad. */
static struct unwind_rule entry_rule(const struct search *search)
{
	struct unwind_rule rule = stack_entry_rule();
	struct instruction first;

	if (decode(search->image, search->code.start, search->code.end, &first) &&
	    lagging_omits_push(told_at(search, first.next))) {
		rule.cfa_offset = 16;
		rule.return_at = SAVED_AT_CFA;
		rule.return_offset = -8;
	}
	return rule;
}

static void search_function(struct search *search, struct extent code)
{
	bool *is_reached __free = xzalloc(code.end - code.start);

	search->code = code;
	search->is_reached = is_reached;
	search->body.kind = RULE_NONE;
	search->jumps_without_frame = false;
	search_from(search, (struct step){ code.start, entry_rule(search) });
	if (search->body.kind == RULE_NONE || search->jumps_without_frame)
		return;
	/* The cases of a switch, and the handlers of exceptions. */
	for (uint64_t at = code.start; at < code.end; at++)
		if (!is_reached[at - code.start])
			search_from(search, (struct step){ at, search->body });
}

void lagging_mend_rules(const struct image *image, const struct extents *functions,
			struct rule_ranges *ranges)
{
	struct rule_ranges mended __cleanup(rule_ranges_free) = { .set = ranges->set };
	struct search search = { .image = image, .ranges = ranges, .mended = &mended };
	uint64_t searched = 0;

	for (size_t i = 0; i < functions->count; i++) {
		struct extent code = functions->items[i];

		if (code.start < searched ||
		    !image_bytes(image, code.start, code.end - code.start, NULL))
			continue;
		search_function(&search, code);
		searched = code.end;
	}
	rule_ranges_sort(&mended);
	rule_ranges_override(ranges, &mended);
	free(search.pending.items);
	free(search.behind_calls.items);
}
