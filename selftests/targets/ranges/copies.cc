// SPDX-License-Identifier: GPL-2.0-only
// Functions that exist only inlined, or partly so. Each marks its own label, and the rest 'a'.
extern "C" {
#include "mark.h"
}

#define INLINED inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define NO_TAIL_CALL() asm volatile("")

// gcc gives these no linkage names, so only their scopes tell them apart.
namespace {
namespace left {
INLINED void get() { mark('b'); }
}
namespace right {
INLINED void get() { mark('c'); }
}
}

template <typename T> struct Box {
	INLINED void put(T) { mark('d'); }
	INLINED void operator*() { mark('e'); }
	OUT_OF_LINE void operator*=(int)
	{
		mark('a');
		NO_TAIL_CALL();
	}
};

INLINED void nesting()
{
	left::get();
	mark('f');
}

static INLINED void partly(int)
{
	mark('f');
	NO_TAIL_CALL();
}

void (*volatile pointer)(int) = partly;

int main()
{
	auto lambda = []() OUT_OF_LINE {
		right::get();
		mark('a');
		NO_TAIL_CALL();
	};
	Box<int> box;

	left::get();
	mark('a');
	right::get();
	lambda();
	nesting();
	box.put(1);
	Box<char>().put(1);
	*box;
	box *= 1;
	partly(1);
	pointer(1);
	mark('a');
	return 0;
}
