/* SPDX-License-Identifier: GPL-2.0-only */
/* Named code, all that it can reach by jumps, and the other ways into each piece. */
#ifndef PERFGATE_SYMBOLS_JUMP_GRAPH_H
#define PERFGATE_SYMBOLS_JUMP_GRAPH_H

#include "elf/image.h"

enum node_kind {
	NODE_FUNCTION,
	/* A part of a named function, as its symbol shows. */
	NODE_PART,
	/* The resolver of a named IFUNC. It stands for a jump to each function that it may choose. */
	NODE_IFUNC,
	/* The inlined copies within one function, whose extent it has. */
	NODE_COPIES,
	/* Code that was not named: a callee, or a cold part that has no symbol. */
	NODE_REACHED,
};

enum node_fact {
	/* It jumps through a pointer or to another file, or cannot be decoded. */
	NODE_ESCAPES = 1 << 0,
	NODE_CALLED = 1 << 1,
	/* It may be called through a pointer. */
	NODE_POINTED_TO = 1 << 2,
	/* Code outside the graph jumps to it. */
	NODE_JUMPED_TO = 1 << 3,
	NODE_EXPORTED = 1 << 4,
	/* Another file has a slot for it. */
	NODE_IMPORTED = 1 << 5,
	/* It is not named, or its jumps can lead out of named code. Else its ways in are not sought. */
	NODE_TRACED = 1 << 6,
	/* This bit and those above are for the graph's user. */
	NODE_FIRST_CONCLUSION = 1 << 7,
};

struct node {
	const struct image *image;
	struct extent extent;
	enum node_kind kind;
	/* Of the named function that it is, or from which it was first reached. */
	const char *name;
	unsigned int facts;
	/* The symbol in another file to which it escapes, or NULL. */
	const char *escape;
};

struct jump {
	struct node *from, *to;
};

struct call {
	const struct image *image;
	uint64_t last_byte;
	struct node *callee;
};

/* A name by which other files can reach a node. */
struct linked_name {
	const char *name;
	struct node *node;
	/* Code outside the graph has this name too, and the loader may choose that. */
	bool ambiguous;
};

/* Set @scope and zero the rest, add the named code, and then call jump_graph_complete(). */
struct jump_graph {
	/* The files that may be loaded together. */
	const struct images *scope;
	struct {
		struct node **items;
		size_t count;
	} nodes;
	struct {
		struct jump *items;
		size_t count;
	} jumps;
	struct {
		struct call *items;
		size_t count;
	} calls;
	/* Sorted by name. */
	struct {
		struct linked_name *items;
		size_t count;
	} exports;
	/* There was more code than can be decoded in a moment, so jumps are missing. */
	bool too_large;

	/* Trees for tsearch(): the nodes by their code, and the jumps' instructions. */
	void *by_code, *followed;
	uint64_t bytes_decoded;
	bool exports_listed;
};

/* Returns NULL if nothing says where the code at @address ends. */
struct node *jump_graph_add(struct jump_graph *graph, const struct image *image, uint64_t address,
			    enum node_kind kind, const char *name);
/* After the functions. */
void jump_graph_add_part(struct jump_graph *graph, const struct image *image,
			 const struct symbol *symbol);
/* After the functions. @copies is sorted. */
void jump_graph_add_copies(struct jump_graph *graph, const struct image *image,
			   const struct extents *copies, const char *name);
void jump_graph_complete(struct jump_graph *graph);

/* The node that holds @address, or NULL. It is never one of copies. */
struct node *jump_graph_find(const struct jump_graph *graph, const struct image *image,
			     uint64_t address);

enum direction {
	FORWARDS = 1,
	BACKWARDS = 2,
};

/* Pass @facts along the jumps between nodes that are @among, or all if that is NULL. */
void jump_graph_spread(struct jump_graph *graph, unsigned int facts, unsigned int directions,
		       bool (*among)(const struct node *node));
void jump_graph_free(struct jump_graph *graph);

#endif
