// SPDX-License-Identifier: GPL-2.0-only
/* Built with each basic block as a section, which has a symbol and unwind data of its own. */
#include "mark.h"

int sum;

__attribute__((noinline)) void scattered(int way)
{
	switch (way) {
	case 0:
		mark('b');
		sum += 1;
		break;
	case 1:
		mark('c');
		sum ^= 2;
		break;
	case 2:
		mark('d');
		sum *= 3;
		break;
	case 3:
		sum -= 4;
		/* A tail call, in a part that only the switch's table leads to. */
		mark('e');
		break;
	}
}

int main(void)
{
	for (_Atomic int way = 0; way < 5; way++) {
		scattered(way);
		mark('a');
	}
	return 0;
}
