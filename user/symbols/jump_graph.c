// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <string.h>

#include "arch/jumps.h"
#include "symbols/ifunc.h"
#include "symbols/jump_graph.h"
#include "symbols/names.h"
#include "symbols/part.h"
#include "symbols/references.h"
#include "util/text.h"

/* About a second's worth. */
#define MAX_BYTES_DECODED (8 << 20)

/* Nodes that overlap are equal. */
static int compare_code(const void *a, const void *b)
{
	const struct node *first = a, *second = b;

	if (first->image != second->image)
		return (uintptr_t)first->image < (uintptr_t)second->image ? -1 : 1;
	return (first->extent.start >= second->extent.end) -
	       (first->extent.end <= second->extent.start);
}

static struct node *find_in(void *const *tree, const struct image *image, struct extent extent)
{
	struct node **found =
		tfind(&(struct node){ .image = image, .extent = extent }, tree, compare_code);

	return found ? *found : NULL;
}

static struct extent byte_at(uint64_t address)
{
	return (struct extent){ address, address + 1 };
}

struct node *jump_graph_find(const struct jump_graph *graph, const struct image *image,
			     uint64_t address)
{
	return find_in(&graph->by_code, image, byte_at(address));
}

static struct node *copy_of(struct node node)
{
	return memcpy(xzalloc(sizeof(node)), &node, sizeof(node));
}

static struct node *add_node(struct jump_graph *graph, const struct image *image,
			     struct extent extent, enum node_kind kind, const char *name)
{
	struct node *node = copy_of(
		(struct node){ .image = image, .extent = extent, .kind = kind, .name = name });

	list_add(&graph->nodes, node);
	if (kind != NODE_COPIES)
		tsearch(node, &graph->by_code, compare_code);
	return node;
}

static void add_choices(struct jump_graph *graph, struct node *ifunc)
{
	struct sites choices __cleanup(sites_free) = {};

	if (!ifunc_candidates(ifunc->image, ifunc->extent.start, &choices)) {
		ifunc->facts |= NODE_ESCAPES;
		ifunc->escape = "the vDSO";
	}
	for (size_t i = 0; i < choices.count; i++) {
		struct extent extent = image_extent_at(ifunc->image, choices.items[i].address);
		struct node *choice = find_in(&graph->by_code, ifunc->image, extent)
					      ?: add_node(graph, ifunc->image, extent,
							  NODE_FUNCTION, ifunc->name);

		list_add(&graph->jumps, (struct jump){ ifunc, choice });
	}
}

struct node *jump_graph_add(struct jump_graph *graph, const struct image *image, uint64_t address,
			    enum node_kind kind, const char *name)
{
	struct extent extent = { address, image_extent_at(image, address).end };
	struct node *node = extent.end ? find_in(&graph->by_code, image, extent) : NULL;

	/* Where symbols overlap, they share an extent. */
	if (node && address < node->extent.start)
		node->extent.start = address;
	if (node || !extent.end)
		return node;
	node = add_node(graph, image, extent, kind, name);
	if (kind == NODE_IFUNC)
		add_choices(graph, node);
	return node;
}

/* A part may be reached only through a switch's table, so its name must stand for the jump. */
void jump_graph_add_part(struct jump_graph *graph, const struct image *image,
			 const struct symbol *symbol)
{
	struct node *part = jump_graph_add(graph, image, symbol->address, NODE_PART, symbol->name);

	for (size_t i = 0; part && i < graph->nodes.count; i++) {
		struct node *owner = graph->nodes.items[i];
		const char *suffix = owner->kind == NODE_FUNCTION && owner->image == image
					     ? text_after(symbol->name, owner->name)
					     : NULL;

		if (suffix && *suffix == '.' && owner != part)
			list_add(&graph->jumps, (struct jump){ owner, part });
	}
}

void jump_graph_spread(struct jump_graph *graph, unsigned int facts, unsigned int directions,
		       bool (*among)(const struct node *node))
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < graph->jumps.count; i++) {
			struct node *from = graph->jumps.items[i].from;
			struct node *to = graph->jumps.items[i].to;
			unsigned int ahead = from->facts & ~to->facts & facts;
			unsigned int behind = to->facts & ~from->facts & facts;

			if (among && (!among(from) || !among(to)))
				continue;
			ahead = directions & FORWARDS ? ahead : 0;
			behind = directions & BACKWARDS ? behind : 0;
			to->facts |= ahead;
			from->facts |= behind;
			changed |= ahead || behind;
		}
	}
}

/* Exports */

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct linked_name *)a)->name, ((const struct linked_name *)b)->name);
}

/* The exports called @name lie from the one returned up to *@end. */
static struct linked_name *exports_named(const struct jump_graph *graph, const char *name,
					 struct linked_name **end)
{
	struct linked_name *all = graph->exports.items, key = { .name = name }, *first = NULL;

	if (name && graph->exports.count)
		first = bsearch(&key, all, graph->exports.count, sizeof(key), compare_names);
	while (first && first > all && !compare_names(first - 1, &key))
		first--;
	for (*end = first;
	     first && *end < all + graph->exports.count && !compare_names(*end, &key);)
		++*end;
	return first;
}

static void note_export(struct jump_graph *graph, const struct image *image,
			const struct link *link, bool in_graph)
{
	struct node *node = jump_graph_find(graph, image, link->address);
	struct linked_name *end;

	if (node && in_graph) {
		node->facts |= NODE_EXPORTED;
		list_add(&graph->exports, (struct linked_name){ .name = link->name, .node = node });
	} else if (!node && !in_graph) {
		for (struct linked_name *at = exports_named(graph, link->name, &end); at != end;
		     at++)
			at->ambiguous = true;
	}
}

static void note_exports(struct jump_graph *graph, bool in_graph)
{
	for (size_t i = 0; i < graph->scope->count; i++) {
		const struct image *image = graph->scope->items[i];
		const struct link_list *links = &image_links(image)->exports;

		for (size_t j = 0; j < links->count; j++)
			note_export(graph, image, &links->items[j], in_graph);
		image_release_pages(image);
	}
}

static void list_exports(struct jump_graph *graph)
{
	graph->exports_listed = true;
	graph->exports.count = 0;
	note_exports(graph, true);
	if (!graph->exports.count)
		return;
	qsort(graph->exports.items, graph->exports.count, sizeof(struct linked_name),
	      compare_names);
	note_exports(graph, false);
}

/* Forwards, along the jumps */

static void add_jump(struct jump_graph *graph, struct node *from, uint64_t at, struct node *to)
{
	list_add(&graph->jumps, (struct jump){ from, to });
	if (!find_in(&graph->followed, from->image, byte_at(at)))
		tsearch(copy_of((struct node){ .image = from->image, .extent = byte_at(at) }),
			&graph->followed, compare_code);
}

static void escape(struct node *node, const char *symbol)
{
	node->facts |= NODE_ESCAPES;
	node->escape = node->escape ?: symbol;
}

/* Only to named code: whoever else calls an exported function may be in any file. */
static void follow_slot(struct jump_graph *graph, struct node *from, uint64_t at, uint64_t address)
{
	const struct link *slot = links_slot_at(image_links(from->image), address);
	const char *name = slot ? slot->name : NULL;
	struct linked_name *end, *linked;

	if (name && !graph->exports_listed)
		list_exports(graph);
	linked = exports_named(graph, name, &end);
	if (!linked || linked->ambiguous) {
		escape(from, name);
		return;
	}
	for (; linked != end; linked++)
		add_jump(graph, from, at, linked->node);
}

static void follow_direct(struct jump_graph *graph, struct node *from, const struct way *way)
{
	struct extent extent = image_extent_at(from->image, way->to);
	struct node *to = jump_graph_find(graph, from->image, way->to);

	if (!to && extent.end && !find_in(&graph->by_code, from->image, extent))
		to = add_node(graph, from->image, extent, NODE_REACHED, from->name);
	if (to)
		add_jump(graph, from, way->from, to);
	else
		escape(from, NULL);
}

/* Go jumps through a pointer only for a switch. */
static void follow(struct jump_graph *graph, struct node *from, const struct way *way)
{
	if (way->kind == WAY_SLOT)
		follow_slot(graph, from, way->from, way->to);
	else if (way->kind == WAY_DIRECT && image_in_plt(from->image, way->to))
		follow_slot(graph, from, way->from, decode_stub_slot(from->image, way->to));
	else if (way->kind == WAY_DIRECT)
		follow_direct(graph, from, way);
	else if (way->kind == WAY_UNKNOWN && !image_is_go_at(from->image, way->from))
		escape(from, NULL);
}

static bool scan(struct jump_graph *graph, struct node *node, struct part *part)
{
	graph->bytes_decoded += node->extent.end - node->extent.start;
	graph->too_large |= graph->bytes_decoded > MAX_BYTES_DECODED;
	return !graph->too_large && part_scan(part, node->image, node->extent);
}

static void follow_all(struct jump_graph *graph, struct node *node)
{
	struct part part __cleanup(part_free) = {};

	if (!scan(graph, node, &part)) {
		node->facts |= NODE_ESCAPES;
		return;
	}
	for (size_t i = 0; i < part.count; i++)
		follow(graph, node, &part.items[i]);
}

/* A copy also jumps to the rest of the function that holds it, which may have several parts. */
static bool is_tail_call(const struct image *image, const struct extents *copies,
			 const struct way *way)
{
	if (way->kind == WAY_RETURN || !extents_find(copies, way->from).end ||
	    jump_frame_state(image, way->from) == FRAME_IN_USE)
		return false;
	if (way->kind != WAY_DIRECT || image_in_plt(image, way->to))
		return true;
	return image_extent_at(image, way->to).start == way->to &&
	       !spelling_is_part(names_at(image, way->to) ?: "");
}

/* Far cheaper than scanning the whole function, of which a copy is mostly a small share. */
static bool may_make_tail_call(const struct image *image, struct extent copy, struct extent holder)
{
	struct instruction insn;

	for (uint64_t at = copy.start; at < copy.end && decode(image, at, holder.end, &insn);
	     at = insn.next)
		if ((insn.flow == FLOW_JUMP || insn.flow == FLOW_BRANCH) &&
		    !extent_holds(holder, insn.target) &&
		    jump_frame_state(image, at) != FRAME_IN_USE)
			return true;
	return false;
}

void jump_graph_add_copies(struct jump_graph *graph, const struct image *image,
			   const struct extents *copies, const char *name)
{
	struct node *node = NULL;

	for (size_t i = 0; i < copies->count; i++) {
		struct extent holder = image_extent_at(image, copies->items[i].start);
		struct part part __cleanup(part_free) = {};

		if ((node && node->extent.start == holder.start) ||
		    !may_make_tail_call(image, copies->items[i], holder))
			continue;
		node = add_node(graph, image, holder, NODE_COPIES, name);
		if (!scan(graph, node, &part))
			node->facts |= NODE_ESCAPES;
		for (size_t j = 0; j < part.count; j++)
			if (is_tail_call(image, copies, &part.items[j]))
				follow(graph, node, &part.items[j]);
	}
}

/* Backwards, to the other ways in */

static void note_way_in(struct jump_graph *graph, const struct image *image,
			const struct reference *reference, struct node *node)
{
	const struct node *source = jump_graph_find(graph, image, reference->from);

	if (reference->kind == REFERENCE_CALL) {
		node->facts |= NODE_CALLED;
		list_add(&graph->calls, (struct call){ image, reference->from, node });
	} else if (reference->kind == REFERENCE_JUMP) {
		if (!find_in(&graph->followed, image, byte_at(reference->from)))
			node->facts |= NODE_JUMPED_TO;
	} else if (!source || source->kind != NODE_IFUNC) {
		/* A switch's table may point to a cold part, which cannot be called. */
		if (node->kind != NODE_PART &&
		    image_frame_at(node->image, node->extent.start) != FRAME_IN_USE)
			node->facts |= NODE_POINTED_TO;
	}
}

static struct node *ifunc_of(const struct jump_graph *graph, const struct image *image,
			     const struct link *slot)
{
	struct node *node = slot->name ? NULL : jump_graph_find(graph, image, slot->resolver);

	return node && node->kind == NODE_IFUNC ? node : NULL;
}

/* @slot is the one that @reference is to, or NULL. */
static void note_reference(struct jump_graph *graph, const struct image *image,
			   const struct reference *reference, const struct link *slot)
{
	struct node *node =
		slot ? ifunc_of(graph, image, slot) : jump_graph_find(graph, image, reference->to);
	struct linked_name *end, *linked = exports_named(graph, slot ? slot->name : NULL, &end);

	if (node)
		note_way_in(graph, image, reference, node);
	for (; linked != end; linked++)
		note_way_in(graph, image, reference, linked->node);
}

/* Does the loader fill @slot with the address of a traced node, and leave it so? */
static bool leads_to_node(struct jump_graph *graph, const struct image *image,
			  const struct link *slot)
{
	struct node *ifunc = ifunc_of(graph, image, slot);
	bool leads = ifunc && !slot->in_data && (ifunc->facts & NODE_TRACED);
	struct linked_name *end;

	if (ifunc && slot->in_data)
		ifunc->facts |= NODE_POINTED_TO;
	for (struct linked_name *at = exports_named(graph, slot->name, &end); at != end; at++) {
		if (at->node->image != image)
			at->node->facts |= NODE_IMPORTED;
		if (slot->in_data || at->ambiguous)
			at->node->facts |= NODE_POINTED_TO;
		else if (at->node->facts & NODE_TRACED)
			leads = true;
	}
	return leads;
}

static void find_ways_in(struct jump_graph *graph, const struct image *image)
{
	struct extents code __cleanup(extents_free) = {}, slots __cleanup(extents_free) = {};
	const struct link_list *all = &image_links(image)->slots;
	struct links wanted __cleanup(links_free) = {};
	struct references references = {};

	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct node *node = graph->nodes.items[i];

		if (node->image == image && (node->facts & NODE_TRACED) && node->kind != NODE_IFUNC)
			list_add(&code, node->extent);
	}
	for (size_t i = 0; i < all->count; i++) {
		if (leads_to_node(graph, image, &all->items[i])) {
			list_add(&wanted.slots, all->items[i]);
			list_add(&slots, byte_at(all->items[i].address));
		}
	}
	extents_sort(&code);
	extents_sort(&slots);
	references_find(image, &code, &slots, &references);
	for (size_t i = 0; i < references.count; i++)
		note_reference(graph, image, &references.items[i],
			       links_slot_at(&wanted, references.items[i].to));
	free(references.items);
}

/* Nothing calls a copy. */
static bool can_be_entered(const struct node *node)
{
	return node->kind != NODE_COPIES;
}

/* False if there is none. */
static bool choose_traced(struct jump_graph *graph)
{
	bool any = false;

	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct node *node = graph->nodes.items[i];

		if (node->kind == NODE_REACHED ||
		    (can_be_entered(node) && (node->facts & NODE_ESCAPES))) {
			node->facts |= NODE_TRACED;
			any = true;
		}
	}
	jump_graph_spread(graph, NODE_TRACED, BACKWARDS, can_be_entered);
	return any;
}

static bool reaches_into(const struct jump_graph *graph, const struct image *image)
{
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.items[i]->kind == NODE_REACHED &&
		    graph->nodes.items[i]->image == image)
			return true;
	return false;
}

/* Can a jump lead to code that runs at other times too? */
static bool may_leave(const struct jump_graph *graph)
{
	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct node *node = graph->nodes.items[i];

		if (node->kind == NODE_REACHED
			    ? node->facts != NODE_TRACED
			    : can_be_entered(node) && (node->facts & NODE_ESCAPES))
			return true;
	}
	return false;
}

void jump_graph_complete(struct jump_graph *graph)
{
	const struct images *scope = graph->scope;

	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct node *node = graph->nodes.items[i];

		if (node->kind != NODE_COPIES && node->kind != NODE_IFUNC)
			follow_all(graph, node);
		/* Go's tables of methods hold offsets, which no search for pointers finds. */
		if (image_is_go_at(node->image, node->extent.start))
			node->facts |= NODE_POINTED_TO;
	}
	if (graph->too_large || !choose_traced(graph))
		return;
	list_exports(graph);
	/* A search reads all of a file's code, and cold parts need only their own file's. */
	for (size_t i = 0; i < scope->count; i++)
		if (reaches_into(graph, scope->items[i]))
			find_ways_in(graph, scope->items[i]);
	if (!may_leave(graph))
		return;
	for (size_t i = 0; i < scope->count; i++)
		if (!reaches_into(graph, scope->items[i]))
			find_ways_in(graph, scope->items[i]);
}

static void keep(void *node __maybe_unused)
{
}

void jump_graph_free(struct jump_graph *graph)
{
	tdestroy(graph->by_code, keep);
	tdestroy(graph->followed, free);
	for (size_t i = 0; i < graph->nodes.count; i++)
		free(graph->nodes.items[i]);
	free(graph->nodes.items);
	free(graph->jumps.items);
	free(graph->calls.items);
	free(graph->exports.items);
}
