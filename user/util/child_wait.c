// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "util/child_wait.h"
#include "util/deadline.h"
#include "util/diag.h"
#include "util/text.h"

#define SECOND (1000 * NS_PER_MS)
#define LOOK_NS (100 * NS_PER_MS)
/* The user hears of a wait once the child has been idle for the first, or busy for the second. */
#define ANNOUNCE_IDLE_NS (2 * SECOND)
#define ANNOUNCE_BUSY_NS (10 * SECOND)
/* The patience left by a signal that came before that. Signals often come in pairs. */
#define SIGNALLED_PATIENCE_NS (5 * SECOND)
#define LONGEST_WAIT_NS (3600 * SECOND)
#define DYING_NS (5 * SECOND)

static uint64_t bytes_moved(pid_t pid)
{
	char *path __free = xformat("/proc/%d/io", pid), *line __free = NULL;
	FILE *io __fclose = fopen(path, "re");
	uint64_t bytes = 0;
	size_t size = 0;

	while (io && getline(&line, &size, io) > 0) {
		const char *value = text_after(line, "rchar:") ?: text_after(line, "wchar:");

		bytes += value ? strtoull(value, NULL, 10) : 0;
	}
	return bytes;
}

/* It grows while the child reads, writes, faults or wakes. CPU time is left out, as a spin has it. */
static uint64_t progress_of(pid_t pid)
{
	char *sleeps __free = process_status(pid, "voluntary_ctxt_switches");
	uint64_t stat[NR_STAT_FIELDS];

	process_read_stat(pid, stat);
	return bytes_moved(pid) + stat[STAT_MINOR_FAULTS] + stat[STAT_MAJOR_FAULTS] +
	       (sleeps ? strtoull(sleeps, NULL, 10) : 0);
}

static int give_up(const struct child_wait *wait, const char *reason)
{
	return fail("killed %s (process %d), which did not %s: %s\n  %s", wait->name, wait->pid,
		    wait->task, reason,
		    wait->way_out
			    ?: "check the disk or the reader that it writes to, and record again");
}

static int look(struct child_wait *wait, uint64_t now)
{
	char *state __free = process_status(wait->pid, "State"), *reason __free = NULL;
	uint64_t progress = progress_of(wait->pid), idle;

	if (state && *state == 'T')
		kill(wait->pid, SIGCONT);
	if (progress != wait->progress)
		wait->progressed_at = now;
	wait->progress = progress;
	wait->next_look = now + LOOK_NS;
	idle = now - wait->progressed_at;
	if (idle >= wait->rules->patience_s * SECOND ||
	    (wait->signalled && idle >= SIGNALLED_PATIENCE_NS)) {
		reason = xformat("it made no progress for %d s", (int)(idle / SECOND));
		return give_up(wait, reason);
	}
	if (now - wait->began >= LONGEST_WAIT_NS)
		return give_up(wait, "an hour has passed");
	if (!wait->announced &&
	    (idle >= ANNOUNCE_IDLE_NS || now - wait->began >= ANNOUNCE_BUSY_NS)) {
		diag_note("waiting for %s (process %d) to %s; Ctrl-C or SIGTERM now kills it",
			  wait->name, wait->pid, wait->task);
		wait->announced = true;
	}
	return 0;
}

static int heed_signals(struct child_wait *wait)
{
	if (!wait->rules->take_signals)
		return -1;
	if (!wait->rules->take_signals(wait->rules))
		return 0;
	wait->signalled = true;
	return wait->announced ? give_up(wait, "a signal ended the wait") : 0;
}

int child_wait_poll(struct child_wait *wait, struct pollfd *fds, size_t count)
{
	struct pollfd *all __free = xzalloc((count + 1) * sizeof(*all));

	if (!wait->began) {
		wait->began = monotonic_ns();
		wait->progressed_at = wait->began;
		wait->next_look = wait->began + LOOK_NS;
	}
	if (!ms_until(wait->next_look) && look(wait, monotonic_ns()))
		return -1;
	memcpy(all, fds, count * sizeof(*fds));
	all[count] = (struct pollfd){ wait->rules->signal_fd, POLLIN, 0 };
	poll(all, count + 1, ms_until(wait->next_look));
	memcpy(fds, all, count * sizeof(*fds));
	return all[count].revents ? heed_signals(wait) : 0;
}

void child_kill(pid_t pid)
{
	uint64_t deadline = monotonic_ns() + DYING_NS;

	kill(pid, SIGKILL);
	while (!waitpid(pid, NULL, WNOHANG) && ms_until(deadline))
		poll(NULL, 0, 1);
}
