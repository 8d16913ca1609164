// SPDX-License-Identifier: GPL-2.0-only
/* Three requests of 10 page faults, with 20 between them. The application marks the second. */
#include <perfgate.h>
#include <sys/mman.h>

#define PAGE 4096L

static char *fresh;

static void inside(void)
{
	for (int i = 0; i < 10; i++, fresh += PAGE)
		*fresh = 1;
}

static void outside(void)
{
	for (int i = 0; i < 20; i++, fresh += PAGE)
		*fresh = 1;
}

static void request(void)
{
	inside();
}

int main(void)
{
	fresh = mmap(NULL, 90 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int i = 0; i < 3; i++) {
		outside();
		if (i == 1)
			perfgate_begin();
		request();
		if (i == 1)
			perfgate_end();
	}
	return 0;
}
