// SPDX-License-Identifier: GPL-2.0-only
/* The actor's shared library. */
#include "actor.h"

DEFINE_SPAN(in_library);

/* The actor has a function of this name too. */
static DEFINE_SPAN(twin);

void call_library_twin(play_fn play, char **words)
{
	twin(play, words);
}
