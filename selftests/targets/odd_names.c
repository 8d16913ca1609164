// SPDX-License-Identifier: GPL-2.0-only
/* odd_names THREAD: one call of slow(), where a thread of that name faults and sleeps in odd(). */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The test gives it another name. */
static void odd(char *page)
{
	*page = 1;
	usleep(10000);
}

static void slow(void)
{
	odd(mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

int main(int argc, char **argv)
{
	if (argc != 2 || prctl(PR_SET_NAME, argv[1]))
		return 1;
	slow();
	return 0;
}
