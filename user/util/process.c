// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"

/* The kernel's flags for a task that is exiting, and for one that has taken a fatal signal. */
#define PF_EXITING 0x4
#define PF_SIGNALED 0x400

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

void process_read_shebang(const char *path, struct strings *words)
{
	FILE *script __fclose = fopen(path, "re");
	char line[256], *rest, *word;

	if (!script || !fgets(line, sizeof(line), script) || !text_after(line, "#!"))
		return;
	word = strtok_r(line + 2, " \t\n", &rest);
	if (word && !strcmp(basename(word), "env")) {
		do
			word = strtok_r(NULL, " \t\n", &rest);
		while (word && (*word == '-' || strchr(word, '=')));
	}
	for (; word; word = strtok_r(NULL, " \t\n", &rest))
		strings_add(words, word);
}

static bool detach(pid_t parent)
{
	sigset_t none;

	setsid();
	signal(SIGTERM, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	/* The parent may have died before the request was made. */
	return !prctl(PR_SET_PDEATHSIG, SIGTERM) && getppid() == parent;
}

/* Runs in the child. Returns only on failure, with errno set. */
static void execute(char *const argv[], const struct spawn_config *config, pid_t parent)
{
	if (config->detached && !detach(parent))
		return;
	/* open() returns the lowest free number, so this needs no spare descriptor. */
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) < 0 || dup2(config->output, STDOUT_FILENO) < 0 ||
	    dup2(config->errors, STDERR_FILENO) < 0)
		return;
	for (size_t i = 0; i < config->kept_fds.count; i++)
		fcntl(config->kept_fds.items[i], F_SETFD, 0);
	execv(argv[0], argv);
}

/* posix_spawn() cannot ask for a signal at the parent's death. */
pid_t process_spawn(char *const argv[], const struct spawn_config *config)
{
	pid_t parent = getpid(), pid;
	/* The child sends its errno through this pipe. A successful exec closes it unused. */
	int ends[2], error;

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	pid = fork();
	if (!pid) {
		execute(argv, config, parent);
		error = errno;
		_exit(write(ends[1], &error, sizeof(error)) < 0 ? EXIT_FAILED : EXIT_CANNOT_RUN);
	}
	close_fd(&ends[1]);
	if (pid > 0 && TEMP_FAILURE_RETRY(read(ends[0], &error, sizeof(error))) == sizeof(error)) {
		waitpid(pid, NULL, 0);
		pid = -1;
		errno = error;
	}
	close_fd(&ends[0]);
	return pid;
}

FILE *process_open(char *const argv[], int errors, pid_t *pid)
{
	struct spawn_config config = {};
	FILE *stream;
	int ends[2], error;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	config.output = ends[1];
	config.errors = errors == ERRORS_WITH_OUTPUT ? ends[1] : errors;
	stream = fdopen(ends[0], "r");
	*pid = stream ? process_spawn(argv, &config) : -1;
	close_fd(&ends[1]);
	if (*pid > 0)
		return stream;
	error = errno;
	if (stream)
		fclose(stream);
	else
		close(ends[0]);
	errno = error;
	return NULL;
}

char *process_capture(char *const argv[])
{
	pid_t pid;
	FILE *stream __fclose = process_open(argv, ERRORS_WITH_OUTPUT, &pid);
	char *output = NULL;
	size_t size = 0;

	if (!stream)
		return NULL;
	if (getdelim(&output, &size, '\0', stream) < 0) {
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

char *process_mapped_path(pid_t tid, uint64_t start, uint64_t end)
{
	char *link = xformat("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, start, end);
	char name[PATH_MAX] = {};
	struct stat st;

	if (!stat(link, &st) || errno != EPERM || readlink(link, name, sizeof(name) - 1) < 0)
		return link;
	free(link);
	return xformat("/proc/%d/root%s", tid, name);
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

void process_read_stat(pid_t pid, uint64_t fields[NR_STAT_FIELDS])
{
	char *path __free = xformat("/proc/%d/stat", pid), *text __free = NULL, *rest = NULL;
	FILE *file __fclose = fopen(path, "re");
	size_t size = 0;

	memset(fields, 0, NR_STAT_FIELDS * sizeof(*fields));
	if (file && getdelim(&text, &size, '\0', file) > 0)
		rest = strrchr(text, ')');
	for (int field = STAT_STATE; rest && field < NR_STAT_FIELDS; field++) {
		rest = strchr(rest + 1, ' ');
		fields[field] = rest ? strtoull(rest, NULL, 10) : 0;
	}
}

bool process_is_exiting(pid_t pid)
{
	struct ints tids __cleanup(ints_free) = {};

	process_list(pid, "task", &tids);
	for (size_t i = 0; i < tids.count; i++) {
		uint64_t stat[NR_STAT_FIELDS];

		process_read_stat(tids.items[i], stat);
		if (!(stat[STAT_PENDING_SIGNALS] & (1U << (SIGKILL - 1))) &&
		    !(stat[STAT_FLAGS] & (PF_EXITING | PF_SIGNALED)) &&
		    !process_has_ended(tids.items[i]))
			return false;
	}
	return true;
}

const void *process_own_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): libc has no other way to tell. */
	return (const void *)getauxval(AT_SYSINFO_EHDR);
}

/* Its section headers come last. */
size_t process_own_vdso_size(void)
{
	const Elf64_Ehdr *header = process_own_vdso();

	return header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
}

size_t process_count_ended(const struct ints *tids)
{
	size_t ended = 0;

	for (size_t i = 0; i < tids->count; i++)
		ended += process_has_ended(tids->items[i]);
	return ended;
}

static uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

uint64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

uint64_t thread_cpu_ns(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}
