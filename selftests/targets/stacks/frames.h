/* SPDX-License-Identifier: GPL-2.0-only */
/* What odd_frames.S and no_tables.c define. */
#ifndef FRAMES_H
#define FRAMES_H

void switch_stack(void **from, void *to);
/* How many it takes from the new stack, with the two return addresses at the top. */
extern const long switch_stack_words;
void start_coroutine(void);
void bare_restorer(void);
void store_at_both_ends(char *first, char *last);
void store_in_helper(char *place);
void call_above_zero(void);
void call_with_frame_in_memory(void (*marker)(char label), char label);
extern void (*const call_with_no_tables)(void (*marker)(char label), char label, int bytes);
extern const char relay_code[], relay_code_end[];

#endif
