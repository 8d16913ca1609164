// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel raises a semaphore in the first writable mapping of its page. lld and mold let the
 * RELRO segment end in that page, so a new process gets it raised in a copy that nothing reads.
 * A helper traces the command until the real one is mapped, raises that, and lets go. The kernel
 * does lower the real one, since RELRO is read-only by then.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe/semaphores.h"
#include "probe/uprobes.h"
#include "util/diag.h"

/* A loader makes about ten system calls for a library, and each stops twice. */
#define MAX_STOPS 50000
#define SYSCALL_STOP (SIGTRAP | 0x80)

struct semaphore {
	dev_t device;
	ino_t inode;
	/* In the file, and from the start of the file's first mapping. */
	uint64_t offset, distance;
	/* The kernel counts each probe. */
	uint16_t initial, probes;
};

struct semaphores {
	struct semaphore *items;
	size_t count;
};

static uint64_t distance_of(const struct image *image, uint64_t offset)
{
	size_t count;
	const Elf64_Phdr *segments = image_segments(image, &count);
	uint64_t base = 0;

	for (size_t i = 0; i < count; i++) {
		if (segments[i].p_type != PT_LOAD)
			continue;
		if (!segments[i].p_offset)
			base = segments[i].p_vaddr;
		if (offset - segments[i].p_offset < segments[i].p_filesz)
			return segments[i].p_vaddr + offset - segments[i].p_offset - base;
	}
	return 0;
}

static void count_probe(struct semaphores *semaphores, const struct uprobe *probe)
{
	struct semaphore added = { .offset = probe->semaphore_offset, .probes = 1 };
	struct stat file;

	if (fstat(image_fd(probe->image), &file))
		return;
	added.device = file.st_dev;
	added.inode = file.st_ino;
	for (size_t i = 0; i < semaphores->count; i++) {
		struct semaphore *known = &semaphores->items[i];

		if (known->device == added.device && known->inode == added.inode &&
		    known->offset == added.offset) {
			known->probes++;
			return;
		}
	}
	added.distance = distance_of(probe->image, added.offset);
	memcpy(&added.initial, (const char *)image_contents(probe->image) + added.offset,
	       sizeof(added.initial));
	list_add(semaphores, added);
}

/* 0 until its own segment is mapped. */
static uint64_t address_in(pid_t pid, const struct semaphore *semaphore)
{
	char *path __free = xformat("/proc/%d/maps", pid), *line __free = NULL;
	FILE *maps __fclose = fopen(path, "re");
	uint64_t address = 0;
	struct stat file;
	size_t size = 0;

	/* "START-END PERMISSIONS OFFSET DEVICE INODE NAME" */
	while (maps && getline(&line, &size, maps) > 0) {
		char *name = strchr(line, '/'), *at;
		uint64_t start = strtoul(line, &at, 16), end = strtoul(at + 1, &at, 16);
		uint64_t offset = strtoul(at + strlen(" rw-p "), NULL, 16);

		line[strcspn(line, "\n")] = '\0';
		if (!name || stat(name, &file) || file.st_dev != semaphore->device ||
		    file.st_ino != semaphore->inode)
			continue;
		/* In a small file, every segment's mapping starts at offset 0. */
		if (!offset && !address)
			address = start + semaphore->distance;
		if (at[2] == 'w' && at[4] == 'p' && address >= start && address < end &&
		    offset + address - start == semaphore->offset)
			return address;
	}
	return 0;
}

static void raise_at(pid_t pid, const struct semaphore *semaphore, off_t address)
{
	char *path __free = xformat("/proc/%d/mem", pid);
	int memory __close = open(path, O_RDWR | O_CLOEXEC);
	uint16_t value;

	if (pread(memory, &value, sizeof(value), address) != sizeof(value) ||
	    value != semaphore->initial)
		return;
	value += semaphore->probes;
	if (pwrite(memory, &value, sizeof(value), address) < 0)
		return;
}

static void raise_those_mapped(pid_t pid, struct semaphores *pending)
{
	for (size_t i = pending->count; i--;) {
		uint64_t address = address_in(pid, &pending->items[i]);

		if (!address)
			continue;
		raise_at(pid, &pending->items[i], (off_t)address);
		pending->items[i] = pending->items[--pending->count];
	}
}

static void follow(pid_t pid, struct semaphores *pending)
{
	enum __ptrace_request resume = PTRACE_CONT;
	int status;

	for (int stops = 1; waitpid(pid, &status, __WALL) == pid && WIFSTOPPED(status); stops++) {
		int event = status >> 16;
		long signal = event || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);

		if (event == PTRACE_EVENT_EXEC)
			resume = PTRACE_SYSCALL;
		if (resume == PTRACE_SYSCALL)
			raise_those_mapped(pid, pending);
		if (!pending->count || stops == MAX_STOPS) {
			ptrace(PTRACE_DETACH, pid, NULL, signal);
			return;
		}
		/* Job control has stopped it, and it must stay so. */
		if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP)
			ptrace(PTRACE_LISTEN, pid, NULL, NULL);
		else
			ptrace(resume, pid, NULL, signal);
	}
}

static _Noreturn void run_loader(const struct helper *loader, pid_t pid, struct semaphores *pending)
{
	long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
	int error = ptrace(PTRACE_SEIZE, pid, NULL, options) ? errno : 0;

	helper_send(loader, error);
	if (!error)
		follow(pid, pending);
	_exit(0);
}

void semaphores_raise(struct helper *loader, const struct uprobes *uprobes,
		      const struct target *target)
{
	struct semaphores pending = {};
	pid_t pid;
	int error;

	for (size_t i = 0; i < uprobes->count; i++)
		if (uprobes->items[i].semaphore_needs_raising)
			count_probe(&pending, &uprobes->items[i]);
	if (!pending.count)
		return;
	pid = helper_fork(loader, "gate-loader", &(struct ints){});
	if (!pid)
		run_loader(loader, target->pids.items[0], &pending);
	error = pid < 0 ? errno : helper_receive(loader, -1);
	if (error)
		diag_warn(
			"the USDT probes may not fire: cannot trace %s to raise their semaphores: %s\n"
			"  use -p on the running process, or link with -z separate-loadable-segments",
			target->program, strerror(error < 0 ? ESRCH : error));
	free(pending.items);
}
