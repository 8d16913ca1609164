// SPDX-License-Identifier: GPL-2.0-only
/* values SCENE...: calls with known arguments. As in the actor, a mark is one page fault. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096L

/* A USDT probe test:NAME, with the arguments that @spec describes. */
#define USDT(name, spec, ...)                                                \
	({                                                                   \
		asm volatile("1: nop\n"                                      \
			     ".pushsection .note.stapsdt, \"\", \"note\"\n"  \
			     ".balign 4\n"                                   \
			     ".4byte 8, 3f - 2f, 3\n"                        \
			     ".asciz \"stapsdt\"\n"                          \
			     "2: .8byte 1b, 0, 0\n"                          \
			     ".asciz \"test\", \"" name "\", \"" spec "\"\n" \
			     "3: .balign 4\n"                                \
			     ".popsection" ::__VA_ARGS__                     \
			     : "memory");                                    \
	})

struct request {
	int32_t id;
	int16_t status;
	const char *path;
};

int32_t totals[3] = { 7, -8, 9 };

static char *map_pages(uintptr_t address, long pages)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	char *start = mmap((void *)address, pages * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		err(1, "mmap");
	return start;
}

/* @letter is from a to f. */
static void mark(char letter)
{
	char *page = map_pages((0x1aL + letter - 'a') << 36, 1);

	*page = 1;
	munmap(page, PAGE);
}

int number(int narrow, long wide, long third, long fourth, long fifth, long sixth)
{
	mark(narrow < 0 ? 'a' : 'b');
	return narrow;
}

static void numbers(void)
{
	number(-1, -1, 2, 3, 4, 5);
	number(0, 0, 2, 3, 4, 5);
	number(1, 0xffffffff, 2, 3, 4, 5);
	number(4097, 1L << 40, 2, 3, 4, 6);
}

void text(const char *string, long length)
{
	mark('a');
}

/* It ends with the last byte that is mapped. */
static const char *at_page_end(const char *string)
{
	char *pages = map_pages(0, 2);

	munmap(pages + PAGE, PAGE);
	return memcpy(pages + PAGE - strlen(string) - 1, string, strlen(string) + 1);
}

static void texts(void)
{
	text(at_page_end("GET /index.html"), 3);
	text(at_page_end("GET /café"), 6);
	text(at_page_end("POST /cart"), 100);
	text(at_page_end(""), 0);
}

static void long_texts(void)
{
	static const int lengths[] = { 256, 257, 4096, 5000 };

	for (size_t i = 0; i < sizeof(lengths) / sizeof(*lengths); i++) {
		char *string = memset(map_pages(0, 2), 'x', lengths[i]);

		memcpy(string + lengths[i] - 1, "!", 2);
		text(string, lengths[i]);
	}
}

static void bad_texts(void)
{
	text(NULL, 1);
	text(map_pages(0, 1), 1);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void nest(int depth)
{
	mark((char)('a' + depth));
	if (depth < 3)
		nest(depth + 1);
	mark((char)('a' + depth));
}

static void nested(void)
{
	nest(0);
}

struct request *begin_request(struct request *request)
{
	/* Or the compiler drops the calls, and the stores to the request. */
	asm volatile("" ::"r"(request) : "memory");
	return request;
}

void end_request(int unused, struct request *request)
{
	asm volatile("" ::"r"(request) : "memory");
}

static void overlapping(void)
{
	struct request first = { 1, -2, at_page_end("/first") };
	struct request second = { 2, 404, at_page_end("/second") };

	mark('a');
	begin_request(&first);
	mark('b');
	begin_request(&second);
	mark('c');
	end_request(0, &first);
	mark('d');
	end_request(0, &first);
	end_request(0, &second);
	mark('e');
}

#include "usdt_sites.h"

/* Each read faults once, in the kernel. */
static void system_calls(void)
{
	int zero = open("/dev/zero", O_RDONLY);

	for (long size = 1; size <= 3; size++) {
		char *page = map_pages((0x19 + size) << 36, 1);

		if (syscall(SYS_pread64, zero, page, size, 77L) != size)
			err(1, "pread");
		munmap(page, PAGE);
	}
	syscall(SYS_faccessat2, AT_FDCWD, at_page_end("/dev/zero/file"), F_OK, 0);
	syscall(SYS_faccessat2, AT_FDCWD, at_page_end("/"), F_OK, 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "numbers", numbers },	      { "texts", texts },
		{ "long_texts", long_texts }, { "bad_texts", bad_texts },
		{ "nested", nested },	      { "overlapping", overlapping },
		{ "probes", probes },	      { "system_calls", system_calls },
	};

	for (int i = 1; i < argc; i++)
		for (size_t j = 0; j < sizeof(scenes) / sizeof(*scenes); j++)
			if (!strcmp(argv[i], scenes[j].name))
				scenes[j].play();
	return 0;
}
