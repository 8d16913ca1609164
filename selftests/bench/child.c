// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"

static _Noreturn void execute(char *command, int in, int out)
{
	int log = open("log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	struct strings argv = {};

	/* So that a benchmark that fails leaves no server behind. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dprintf(log, "+ %s\n", command);
	while (command)
		strings_add(&argv, strsep(&command, " "));
	if (argv.count && dup2(in, 0) >= 0 && dup2(out, 1) >= 0 && dup2(log, 2) >= 0)
		execvp(argv.items[0], argv.items);
	warn("cannot run it");
	_exit(127);
}

static __printf(1, 0) struct child *vspawn(const char *format, va_list args)
{
	struct child *child = xzalloc(sizeof(*child));
	int in[2], out[2];

	child->command = xvformat(format, args);
	if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC))
		err(1, "pipe");
	child->pid = fork();
	if (child->pid < 0)
		err(1, "fork");
	if (!child->pid)
		execute(child->command, in[0], out[1]);
	close(in[0]);
	close(out[1]);
	child->in = fdopen(in[1], "w");
	child->out = fdopen(out[0], "r");
	return child;
}

struct child *spawn(const char *format, ...)
{
	struct child *child;
	va_list args;

	va_start(args, format);
	child = vspawn(format, args);
	va_end(args);
	return child;
}

const char *next_line(struct child *child)
{
	if (getline(&child->line, &child->line_size, child->out) < 0)
		return NULL;
	child->line[strcspn(child->line, "\n")] = '\0';
	return child->line;
}

static const char *answer(struct child *child)
{
	if (!next_line(child))
		errx(1, "'%s' ended early", child->command);
	return child->line;
}

struct child *start(const char *format, ...)
{
	struct child *child;
	va_list args;

	va_start(args, format);
	child = vspawn(format, args);
	va_end(args);
	while (strcmp(answer(child), "ready") != 0)
		;
	return child;
}

const char *ask(struct child *child, const char *format, ...)
{
	char *request __free = NULL;
	va_list args;

	va_start(args, format);
	request = xvformat(format, args);
	va_end(args);
	fprintf(child->in, "%s\n", request);
	fflush(child->in);
	return answer(child);
}

void close_input(struct child *child)
{
	close_stream(&child->in);
	child->in = NULL;
}

void finish(struct child *child)
{
	int status;

	close_input(child);
	while (next_line(child))
		;
	if (waitpid(child->pid, &status, 0) < 0 || status)
		errx(1, "'%s' failed", child->command);
	fclose(child->out);
	free(child->command);
	free(child->line);
	free(child);
}

double ms_since(uint64_t start_ns)
{
	return (double)(monotonic_ns() - start_ns) / 1e6;
}
