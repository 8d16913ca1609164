// SPDX-License-Identifier: GPL-2.0-only
/* C++ exceptions, and destructors that a thread's end runs. */
#include <cstdio>
#include <pthread.h>

extern "C" {
#include "ways.h"
}

struct marker {
	char label;

	~marker()
	{
		mark(label);
		printf("destroyed %c\n", label);
	}
};

extern "C" {

void thrower(void)
{
	marker inside{ 'b' };

	mark('b');
	throw 1;
}

void gated_throw(int depth)
{
	marker inside{ 'b' };

	if (depth)
		gated_throw(depth - 1);
	else if (OPAQUE(1))
		thrower();
}

void gated_catch(bool rethrows)
{
	try {
		thrower();
	} catch (int) {
		mark('b');
		if (rethrows)
			throw;
	}
	mark('b');
}

void gated_destructors(void)
{
	marker inside{ 'b' };

	pthread_exit(nullptr);
}
}

KIND(throw)
{
	for (int depth = 0; depth < 2; depth++) {
		try {
			marker outside{ 'a' };

			gated_throw(depth);
		} catch (int) {
			mark('a');
		}
	}
}

KIND(catch)
{
	gated_catch(false);
	mark('a');
	try {
		gated_catch(true);
	} catch (int) {
		mark('a');
	}
}

static void *end_thread(void *)
{
	marker outside{ 'a' };

	gated_destructors();
	return nullptr;
}

KIND(destructors)
{
	pthread_t thread;

	if (!pthread_create(&thread, nullptr, end_thread, nullptr))
		pthread_join(thread, nullptr);
}
