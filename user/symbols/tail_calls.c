// SPDX-License-Identifier: GPL-2.0-only
/*
 * A jump out of a named function takes its frame away. Three things can still show that it is
 * under way:
 *
 * - The code that it jumped to, if there is no other way in. Cold parts are such code.
 * - The return address, if it follows a direct call of the function.
 * - A callee that nothing else jumps or points to, if it was not called directly.
 *
 * None of them claims a sample falsely. What they may miss is warned of.
 */
#include <inttypes.h>
#include <string.h>

#include "symbols/names.h"
#include "symbols/references.h"
#include "symbols/tail_calls.h"
#include "util/diag.h"

enum conclusion {
	/* Unnamed code that may run when no named function is under way. All other is inside. */
	OUTSIDE = NODE_FIRST_CONCLUSION,
	/* Outside, and its return address does not tell how it was entered. Else it is a callee. */
	SHARED = OUTSIDE << 1,
	/* Inside, and outside code may jump to it. */
	ENTERED_BY_JUMP = OUTSIDE << 2,
	/* Inside, and may return to a place that follows no direct call of inside code. */
	UNANCHORED = OUTSIDE << 3,
	/* Inside, and its jumps may lead outside. */
	LEAVES = OUTSIDE << 4,
	/* A callee that needs marks, and one that may jump on to where they do not help. */
	MARKED = OUTSIDE << 5,
	LEAKS = OUTSIDE << 6,
};

static bool is_reached(const struct node *node)
{
	return node->kind == NODE_REACHED;
}

static bool is_inside(const struct node *node)
{
	return !(node->facts & OUTSIDE);
}

static bool is_callee(const struct node *node)
{
	return (node->facts & (OUTSIDE | SHARED)) == OUTSIDE;
}

/* A library's function that no other file is seen to link to is there for dlsym(). */
static bool may_be_looked_up(const struct node *node, bool alone)
{
	const struct image *image = node->image;
	bool in_program = image_is_fixed(image) ||
			  (image_interpreter(image) && !strstr(basename(image_name(image)), ".so"));

	if (!(node->facts & NODE_EXPORTED))
		return false;
	if (alone || !(node->facts & NODE_CALLED))
		return true;
	return !in_program && (is_reached(node) || !(node->facts & NODE_IMPORTED));
}

static void find_outside(struct jump_graph *graph, bool alone)
{
	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct node *node = graph->nodes.items[i];

		if (may_be_looked_up(node, alone))
			node->facts |= NODE_POINTED_TO;
		if (is_reached(node) && (node->facts & (NODE_POINTED_TO | NODE_JUMPED_TO)))
			node->facts |= OUTSIDE | SHARED;
		if (is_reached(node) && (node->facts & NODE_CALLED))
			node->facts |= OUTSIDE;
	}
	jump_graph_spread(graph, OUTSIDE | SHARED, FORWARDS, is_reached);
}

/* Whatever does not look called at all is called in some way that we cannot see. */
static void find_unseen_callers(struct jump_graph *graph)
{
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (!(graph->nodes.items[i]->facts & NODE_CALLED) &&
		    graph->nodes.items[i]->kind != NODE_PART)
			graph->nodes.items[i]->facts |= UNANCHORED;
	for (size_t i = 0; i < graph->jumps.count; i++) {
		const struct jump *jump = &graph->jumps.items[i];

		/* A cold part that jumps back explains nothing. */
		if (jump->from->kind != NODE_PART &&
		    (!is_reached(jump->from) || is_reached(jump->to)))
			jump->to->facts &= ~UNANCHORED;
	}
}

static void find_unanchored(struct jump_graph *graph)
{
	find_unseen_callers(graph);
	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct node *node = graph->nodes.items[i];

		if (node->facts & NODE_POINTED_TO)
			node->facts |= UNANCHORED;
		if ((node->facts & NODE_JUMPED_TO) ||
		    (node->kind == NODE_COPIES &&
		     jump_graph_find(graph, node->image, node->extent.start)))
			node->facts |= UNANCHORED | ENTERED_BY_JUMP;
	}
	for (size_t i = 0; i < graph->jumps.count; i++)
		if (!is_inside(graph->jumps.items[i].from))
			graph->jumps.items[i].to->facts |= UNANCHORED | ENTERED_BY_JUMP;
	jump_graph_spread(graph, UNANCHORED | ENTERED_BY_JUMP, FORWARDS, is_inside);
}

static void find_ways_out(struct jump_graph *graph)
{
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.items[i]->facts & NODE_ESCAPES)
			graph->nodes.items[i]->facts |=
				is_inside(graph->nodes.items[i]) ? LEAVES : LEAKS;
	for (size_t i = 0; i < graph->jumps.count; i++) {
		struct node *from = graph->jumps.items[i].from, *to = graph->jumps.items[i].to;

		if (is_inside(from) && !is_inside(to))
			from->facts |= LEAVES;
		if (is_inside(from) && (from->facts & UNANCHORED) && is_callee(to))
			to->facts |= MARKED;
		if (is_callee(from) && (to->facts & SHARED))
			from->facts |= LEAKS;
	}
	jump_graph_spread(graph, LEAVES, BACKWARDS, is_inside);
	jump_graph_spread(graph, MARKED | LEAKS, FORWARDS | BACKWARDS, is_callee);
}

static void add_reached(struct code_ranges *ranges, const struct node *node)
{
	const char *symbol = names_at(node->image, node->extent.start);
	bool is_cold = symbol ? spelling_is_part(symbol)
			      : image_frame_at(node->image, node->extent.start) == FRAME_IN_USE;

	if (is_inside(node))
		code_ranges_add(ranges, node->image, node->extent, MARK_INSIDE,
				is_cold ? "cold" : "continuation", symbol ?: node->name);
	else
		code_ranges_add(ranges, node->image, node->extent, MARK_TAIL_CALLEE, "tail-callee",
				symbol ?: node->name);
}

static void add_call(struct code_ranges *ranges, const struct image *image, uint64_t last_byte,
		     enum mark_shift mark, const char *name)
{
	code_ranges_add(ranges, image, (struct extent){ last_byte, last_byte + 1 }, mark,
			mark == MARK_INSIDE ? "call" : "other-call", name);
}

static enum mark_shift mark_of_calls(const struct node *node)
{
	return node->facts & MARKED ? MARK_CALLS_TAIL_CALLEE : MARK_INSIDE;
}

static void add_ranges(struct tail_calls *tails, const struct jump_graph *graph,
		       struct code_ranges *ranges)
{
	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct node *node = graph->nodes.items[i];

		if (is_reached(node) && (is_inside(node) || (node->facts & MARKED)))
			add_reached(ranges, node);
	}
	for (size_t i = 0; i < graph->calls.count; i++) {
		const struct call *call = &graph->calls.items[i];

		if (call->callee->facts & (LEAVES | MARKED))
			add_call(ranges, call->image, call->last_byte, mark_of_calls(call->callee),
				 call->callee->name);
	}
	for (size_t i = 0; i < graph->exports.count; i++) {
		const struct linked_name *linked = &graph->exports.items[i];
		unsigned int facts = linked->node->facts;

		if ((facts & (LEAVES | MARKED)) && !linked->ambiguous)
			list_add(tails, (struct watched_export){
						xstrdup(linked->name), mark_of_calls(linked->node),
						(facts & MARKED) || !(facts & UNANCHORED) });
	}
}

/*
 * The marks of a callee fail if the function was entered from a call that has the other mark,
 * which another name may have put there. So they are relied on only if no jump enters it.
 */
static bool loses_sight(const struct jump *jump)
{
	return is_inside(jump->from) && (jump->from->facts & UNANCHORED) && !is_inside(jump->to) &&
	       ((jump->to->facts & (SHARED | LEAKS)) || (jump->from->facts & ENTERED_BY_JUMP));
}

/* @callee is NULL for a jump whose target is not in the graph. */
static void warn_of_loss(const struct tail_calls *tails, const struct node *node,
			 const struct node *callee, bool more)
{
	const char *symbol = callee ? names_at(callee->image, callee->extent.start) : node->escape;
	char *name __free = spelling_readable(node->name), *where __free = NULL;
	char *target __free = symbol ? spelling_readable(symbol) : NULL;

	if (target)
		where = xformat("to %s", target);
	else if (callee)
		where = xformat("to 0x%" PRIx64, callee->extent.start);
	diag_warn("%s%s in %s can end in a tail call %s, which takes it off the stack%s\n"
		  "  %s %s; %s",
		  node->kind == NODE_COPIES ? "an inlined copy of " : "", name,
		  image_name(node->image), where ?: "through a pointer",
		  more ? ", and so can other matches" : "", tails->option,
		  node->kind == NODE_COPIES
			  ? "misses the rest of that call"
			  : "sees the rest of that call only if it was called directly",
		  image_is_go_at(node->image, node->extent.start) ||
				  strcmp(tails->option, "--under") != 0
			  ? "name the callee too"
		  : node->kind == NODE_COPIES ? "name its caller, with --in if need be"
					      : "--in follows tail calls");
}

static void warn_of_losses(const struct tail_calls *tails, const struct jump_graph *graph)
{
	struct {
		struct jump *items;
		size_t count;
	} losses = {};
	bool more = false;

	for (size_t i = 0; i < graph->jumps.count; i++)
		if (loses_sight(&graph->jumps.items[i]))
			list_add(&losses, graph->jumps.items[i]);
	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct node *node = graph->nodes.items[i];

		if (is_inside(node) && (node->facts & UNANCHORED) && (node->facts & NODE_ESCAPES))
			list_add(&losses, (struct jump){ .from = node });
	}
	for (size_t i = 1; i < losses.count; i++)
		more |= losses.items[i].from->kind == NODE_FUNCTION &&
			losses.items[i].from->name != losses.items[0].from->name;
	if (losses.count)
		warn_of_loss(tails, losses.items[0].from, losses.items[0].to, more);
	free(losses.items);
}

void tail_calls_mark(struct tail_calls *tails, struct jump_graph *graph, bool alone,
		     struct code_ranges *ranges)
{
	if (graph->too_large) {
		diag_warn(
			"the name given to %s matches too much code to follow its jumps\n"
			"  tail calls, and cold parts without symbols, are missed; narrow it, or use --in",
			tails->option);
		return;
	}
	find_outside(graph, alone);
	find_unanchored(graph);
	find_ways_out(graph);
	add_ranges(tails, graph, ranges);
	warn_of_losses(tails, graph);
}

static struct watched_export *watched(const struct tail_calls *tails, const struct link *slot)
{
	for (size_t i = 0; slot && slot->name && i < tails->count; i++)
		if (!strcmp(tails->items[i].name, slot->name))
			return &tails->items[i];
	return NULL;
}

static void warn_of_late_use(const struct tail_calls *tails, struct watched_export *linked,
			     const struct image *image)
{
	if (linked->only_called)
		diag_warn(
			"%s may reach %s by a pointer or a jump\n"
			"  %s may then misjudge the samples after a tail call; --in follows tail calls",
			image_name(image), linked->name, tails->option);
	linked->only_called = false;
}

void tail_calls_extend(struct tail_calls *tails, const struct image *image,
		       struct code_ranges *ranges)
{
	const struct links *links = image_links(image);
	struct extents slots __cleanup(extents_free) = {};
	struct references references = {};

	for (size_t i = 0; i < links->slots.count; i++) {
		const struct link *slot = &links->slots.items[i];
		struct watched_export *linked = watched(tails, slot);

		if (linked && (slot->in_data || names_exported(image, slot->name)))
			warn_of_late_use(tails, linked, image);
		else if (linked)
			list_add(&slots, (struct extent){ slot->address, slot->address + 1 });
	}
	extents_sort(&slots);
	references_find(image, &(struct extents){}, &slots, &references);
	for (size_t i = 0; i < references.count; i++) {
		const struct reference *reference = &references.items[i];
		struct watched_export *linked = watched(tails, links_slot_at(links, reference->to));

		if (linked && reference->kind == REFERENCE_CALL)
			add_call(ranges, image, reference->from, linked->mark, linked->name);
		else if (linked)
			warn_of_late_use(tails, linked, image);
	}
	free(references.items);
}

void tail_calls_free(struct tail_calls *tails)
{
	for (size_t i = 0; i < tails->count; i++)
		free(tails->items[i].name);
	free(tails->items);
}
