// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tap.h"
#include "util/process.h"

static void both_streams_are_captured_and_stdin_is_empty(void)
{
	char *output __free =
		process_capture((char *[]){ "/bin/sh", "-c", "echo a; cat; echo b >&2", NULL });

	CHECK_TEXT(output, "a\nb\n");
}

static void a_failed_exec_gives_its_errno_and_leaves_no_child(void)
{
	CHECK(!process_capture((char *[]){ "/no/such/program", NULL }) && errno == ENOENT);
	CHECK(!process_capture((char *[]){ "/dev/null", NULL }) && errno == EACCES);
	CHECK(wait(NULL) < 0 && errno == ECHILD);
}

static void only_the_kept_descriptors_are_inherited(void)
{
	int kept __close = open("/dev/null", O_RDONLY | O_CLOEXEC);
	int other __close = open("/dev/null", O_RDONLY | O_CLOEXEC);
	char *script __free =
		xformat("[ -e /proc/self/fd/%d ] && [ ! -e /proc/self/fd/%d ]", kept, other);
	struct spawn_config config = { STDOUT_FILENO, STDERR_FILENO, { &kept, 1 } };
	pid_t pid = process_spawn((char *[]){ "/bin/sh", "-c", script, NULL }, &config);
	int status = -1;

	CHECK(pid > 0 && waitpid(pid, &status, 0) == pid && !status);
}

static void a_detached_program_leads_a_session_and_ends_with_its_parent(void)
{
	struct spawn_config config = { STDOUT_FILENO, STDERR_FILENO, .detached = true };
	int status = -1;
	pid_t parent;

	/* So that the orphan becomes our child. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	parent = fork();
	if (!parent) {
		pid_t pid;

		signal(SIGTERM, SIG_IGN);
		pid = process_spawn((char *[]){ "/bin/sleep", "60", NULL }, &config);
		_exit(pid < 0 || getsid(pid) != pid);
	}
	CHECK(waitpid(parent, &status, 0) == parent && !status);
	CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

int main(void)
{
	RUN(both_streams_are_captured_and_stdin_is_empty);
	RUN(a_failed_exec_gives_its_errno_and_leaves_no_child);
	RUN(only_the_kept_descriptors_are_inherited);
	RUN(a_detached_program_leads_a_session_and_ends_with_its_parent);
	return tap_done();
}
