// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tracer.h"

#define OPTIONS                                                                                \
	(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | \
	 PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)
#define SYSCALL_STOP (SIGTRAP | 0x80)

struct run {
	const struct tracer *tracer;
	pid_t command, subject;
	bool mapped;
};

long tracer_request(enum __ptrace_request request, pid_t tid, uint64_t address, uint64_t data)
{
	long result;

	errno = 0;
	result = ptrace(request, tid, address, data);
	if (errno && errno != ESRCH)
		err(125, "ptrace request %d", request);
	return result;
}

static bool executes(pid_t pid, const char *program)
{
	char link[64], path[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/%d/exe", pid);
	return readlink(link, path, sizeof(path) - 1) > 0 && !strcmp(path, program);
}

static void look_for_file(struct run *run)
{
	char line[PATH_MAX + 128], path[PATH_MAX], mode[5];
	uint64_t start, offset;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", run->subject);
	maps = fopen(path, "r");
	if (!maps)
		err(125, "%s", path);
	while (!run->mapped && fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%" SCNx64 "-%*x %4s %" SCNx64 " %*s %*s %4095[^\n]", &start, mode,
			   &offset, path) != 4)
			continue;
		run->mapped = mode[2] == 'x' && !strcmp(path, run->tracer->file);
		if (run->mapped)
			run->tracer->mapped(run->subject, start - offset);
	}
	fclose(maps);
}

static bool is_watched(const struct run *run, pid_t tid)
{
	return run->mapped && !tgkill(run->subject, tid, 0);
}

static bool takes_trap(const struct run *run, pid_t tid)
{
	struct user_regs_struct regs;

	return is_watched(run, tid) && !tracer_request(PTRACE_GETREGS, tid, 0, (uintptr_t)&regs) &&
	       run->tracer->trapped(tid, &regs);
}

static void handle_stop(struct run *run, pid_t tid, int event, int signal)
{
	enum __ptrace_request next = PTRACE_CONT;

	if (event == PTRACE_EVENT_EXEC) {
		if (!run->subject && executes(tid, run->tracer->program))
			run->subject = tid;
		else if (tid != run->command)
			next = PTRACE_DETACH;
	} else if (event == PTRACE_EVENT_STOP) {
		if (signal != SIGTRAP)
			next = PTRACE_LISTEN;
		else if (run->tracer->thread_started && is_watched(run, tid))
			run->tracer->thread_started(tid);
	}
	if (event || signal == SYSCALL_STOP || (signal == SIGTRAP && takes_trap(run, tid)))
		signal = 0;
	/* A library's code may run as soon as the loader has mapped it. */
	if (tid == run->subject && !run->mapped && next == PTRACE_CONT) {
		look_for_file(run);
		next = run->mapped ? PTRACE_CONT : PTRACE_SYSCALL;
	}
	tracer_request(next, tid, 0, signal);
}

static pid_t start_traced(char **command)
{
	pid_t pid = fork();

	if (pid < 0)
		err(125, "fork");
	if (!pid) {
		raise(SIGSTOP);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	waitpid(pid, NULL, WUNTRACED);
	tracer_request(PTRACE_SEIZE, pid, 0, OPTIONS);
	kill(pid, SIGCONT);
	return pid;
}

int tracer_run(const struct tracer *tracer, char **command)
{
	struct run run = { .tracer = tracer, .command = start_traced(command) };
	int status;

	for (;;) {
		pid_t tid = waitpid(-1, &status, __WALL);

		if (tid < 0)
			err(125, "waitpid");
		if (WIFSTOPPED(status))
			handle_stop(&run, tid, status >> 16, WSTOPSIG(status));
		else if (tid == run.command)
			break;
	}
	if (!run.mapped)
		errx(125, "%s never ran with %s", tracer->program, tracer->file);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
