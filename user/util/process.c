// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/process.h"
#include "util/text.h"

/* 0 if @path can be executed, or the -errno that execve() would give. */
static int execute_error(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return -EACCES;
	return eaccess(path, X_OK) ? -errno : 0;
}

char *process_find_program(const char *name)
{
	char *search __free = xstrdup(getenv("PATH") ?: "/bin:/usr/bin");
	char *rest = search, *directory;
	int error = ENOENT;

	if (strchr(name, '/')) {
		errno = -execute_error(name);
		return errno ? NULL : xstrdup(name);
	}
	while (*name && (directory = strsep(&rest, ":"))) {
		char *path = xformat("%s/%s", *directory ? directory : ".", name);
		int found = execute_error(path);

		if (!found)
			return path;
		if (found == -EACCES && !access(path, F_OK))
			error = EACCES;
		free(path);
	}
	errno = error;
	return NULL;
}

char *process_capture(char *const argv[])
{
	posix_spawn_file_actions_t actions;
	FILE *stream __fclose = NULL;
	char *output = NULL;
	size_t size = 0;
	int ends[2], error;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	error = posix_spawn(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (error) {
		close(ends[0]);
		errno = error;
		return NULL;
	}
	stream = fdopen(ends[0], "r");
	if (!stream || getdelim(&output, &size, '\0', stream) < 0) {
		free(output);
		output = xstrdup("");
	}
	waitpid(pid, NULL, 0);
	return output;
}

static int list_numbers(const char *path, struct ints *numbers)
{
	DIR *entries = opendir(path);
	struct dirent *entry;
	long number;

	if (!entries)
		return -errno;
	while ((entry = readdir(entries)))
		if (text_to_number(entry->d_name, INT_MAX, &number))
			list_add(numbers, (int)number);
	closedir(entries);
	return 0;
}

int process_list(pid_t pid, const char *directory, struct ints *numbers)
{
	char *path __free = xformat("/proc/%d/%s", pid, directory);

	return list_numbers(path, numbers);
}

int process_list_all(struct ints *pids)
{
	return list_numbers("/proc", pids);
}

char *process_status(pid_t tid, const char *key)
{
	char *path __free = xformat("/proc/%d/status", tid);
	FILE *status __fclose = fopen(path, "re");
	char *line __free = NULL;
	size_t size = 0;

	while (status && getline(&line, &size, status) > 0) {
		const char *value = text_after(line, key);

		if (value && text_after(value, ":\t"))
			return xstrndup(value + 2, strcspn(value + 2, "\n"));
	}
	return NULL;
}

bool process_has_ended(pid_t tid)
{
	char *state __free = process_status(tid, "State");

	return !state || *state == 'Z' || *state == 'X';
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
