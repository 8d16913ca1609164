/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kind is a function that calls gated_KIND(), or whatever its test names. It marks b inside that
 * call and a outside, as the actor does, so a right recording has every b and no a.
 */
#ifndef WAYS_H
#define WAYS_H

struct kind {
	const char *name;
	void (*play)(void);
};

#define KIND(name)                                                                            \
	static void play_##name(void);                                                        \
	static const struct kind kind_##name                                                  \
		__attribute__((used, section("kinds"), aligned(8))) = { #name, play_##name }; \
	static void play_##name(void)

/* After a call, this keeps it from becoming a jump. */
#define NO_TAIL_CALL() ({ asm volatile(""); })

/* @value, which the compiler can then no longer see. */
#define OPAQUE(value)                                   \
	({                                              \
		__typeof__((value) + 0) copy = (value); \
		asm volatile("" : "+r"(copy));          \
		copy;                                   \
	})

/* The calling thread's page for @label: touching it is a mark, until it is forgotten again. */
char *mark_page(char label);
void mark_forget(char label);
void mark(char label);

void library_callee(void (*marker)(char label));

/* In shapes.S. */
void gated_returns(int which);
void locked_first(char *page);
extern const char escape_code[], escape_code_end[];

#endif
