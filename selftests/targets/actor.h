/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ACTOR_H
#define ACTOR_H

typedef void (*play_fn)(char **words);

/* A function that keeps its name, its one body and its own ret at any optimisation level. */
#define DEFINE_SPAN(name)                     \
	void name(play_fn play, char **words) \
	{                                     \
		play(words);                  \
		asm volatile("# " #name);     \
	}

void in_library(play_fn play, char **words);
void call_library_twin(play_fn play, char **words);

#endif
