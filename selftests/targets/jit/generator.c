// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program that generates code and writes a perf map. Its functions are in ten slots, numbered
 * from 0, at fixed addresses. It obeys the lines of the fifo "cue", and answers in "answer":
 *
 *   list SLOT TEXT        add a line to the map
 *   in SLOTS COMMAND      obey COMMAND inside each of these slots, the first outermost
 *   mark LABEL COUNT      take COUNT page faults, as the actor's marks do
 *   store LABEL COUNT     the same, but in slot 9, which has no frame, as called by slot 1
 *   serve                 answer, and obey lines until "end"
 *   fork                  serve in a child, and wait for it
 *   exec                  start again
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generated.h"

#define CODE ((char *)0x200000000)
#define SLOT_SIZE 64L
#define STORE_SLOT 9
#define PAGE_SIZE 4096

typedef void step(const char *command);
typedef void generated(const char *command, step *next);

static int cue, answer;

static void obey(const char *command);

static void *map_at(void *address, size_t size, int protection)
{
	if (mmap(address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
	    address)
		err(1, "mmap");
	return address;
}

static void generate(void)
{
	map_at(CODE, PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
	for (int slot = 0; slot < STORE_SLOT; slot++)
		memcpy(CODE + slot * SLOT_SIZE, call_code, sizeof(call_code));
	memcpy(CODE + STORE_SLOT * SLOT_SIZE, store_code, sizeof(store_code));
	__builtin___clear_cache(CODE, CODE + PAGE_SIZE);
}

static void list(const char *slot_and_text)
{
	char path[64];
	int map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
	if (dprintf(map, "%lx %lx%s\n", (long)CODE + (*slot_and_text - '0') * SLOT_SIZE, SLOT_SIZE,
		    slot_and_text + 1) < 0)
		err(1, "%s", path);
	close(map);
}

static void enter(const char *slots)
{
	if (*slots == ' ')
		obey(slots + 1);
	else
		((generated *)(CODE + (*slots - '0') * SLOT_SIZE))(slots + 1, enter);
}

static void mark(const char *label_and_count, bool in_slot)
{
	long count = strtol(label_and_count + 1, NULL, 10);
	char *pages = map_at((void *)((0x1aL + *label_and_count - 'a') << 36), count * PAGE_SIZE,
			     PROT_READ | PROT_WRITE);

	for (long i = 0; i < count; i++) {
		if (in_slot)
			((generated *)(CODE + SLOT_SIZE))(pages + i * PAGE_SIZE,
							  (step *)(CODE + STORE_SLOT * SLOT_SIZE));
		else
			pages[i * PAGE_SIZE] = 1;
	}
}

static void serve(void)
{
	char line[256];

	for (;;) {
		size_t length = 0;

		dprintf(answer, "%d\n", getpid());
		while (length < sizeof(line) - 1 && read(cue, line + length, 1) == 1 &&
		       line[length] != '\n')
			length++;
		line[length] = '\0';
		if (!strcmp(line, "end"))
			return;
		obey(line);
	}
}

static void serve_in_child(void)
{
	if (!fork()) {
		serve();
		_exit(0);
	}
	wait(NULL);
}

static void obey(const char *command)
{
	const char *arguments = strchrnul(command, ' ') + 1;

	if (!strncmp(command, "list ", 5))
		list(arguments);
	else if (!strncmp(command, "in ", 3))
		enter(arguments);
	else if (!strncmp(command, "mark ", 5))
		mark(arguments, false);
	else if (!strncmp(command, "store ", 6))
		mark(arguments, true);
	else if (!strcmp(command, "serve"))
		serve();
	else if (!strcmp(command, "fork"))
		serve_in_child();
	else if (!strcmp(command, "exec"))
		execl("/proc/self/exe", "jit_generator", NULL);
	else
		errx(1, "no command '%s'", command);
}

int main(void)
{
	cue = open("cue", O_RDONLY | O_CLOEXEC);
	answer = open("answer", O_WRONLY | O_CLOEXEC);
	if (cue < 0 || answer < 0)
		err(1, "the fifos");
	generate();
	serve();
	return 0;
}
