/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding, running and looking into other processes. */
#ifndef PERFGATE_UTIL_PROCESS_H
#define PERFGATE_UTIL_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

#include "util/list.h"

/* The file that execvp() would run, to be freed; or NULL with errno set. */
char *process_find_program(const char *name);

/* Add the interpreter that a script's #! line runs, past any env, and its arguments. */
void process_read_shebang(const char *path, struct strings *words);

struct spawn_config {
	/* The program's stdout and stderr. Its stdin is /dev/null. */
	int output, errors;
	/* Close-on-exec descriptors that it inherits all the same, under the same numbers. */
	struct ints kept_fds;
	/*
	 * Run it in a session of its own, so that the terminal's signals miss it. If we die, it
	 * gets SIGTERM, and it ignores SIGPIPE so that it can still finish its work.
	 */
	bool detached;
};

/* Run the file @argv[0], with no search of the PATH. Returns its pid, or -1 with errno set. */
pid_t process_spawn(char *const argv[], const struct spawn_config *config);

#define ERRORS_WITH_OUTPUT (-1)

/*
 * Run @argv, and return a stream of its stdout. Its stderr is @errors, or ERRORS_WITH_OUTPUT.
 * The caller closes it and waits for *@pid. Returns NULL with errno set on failure.
 */
FILE *process_open(char *const argv[], int errors, pid_t *pid);

/* Run @argv and return its stdout and stderr together, to be freed; or NULL with errno set. */
char *process_capture(char *const argv[]);

/* Add the numbers that name entries of /proc/@pid/@directory. Returns 0 or -errno. */
int process_list(pid_t pid, const char *directory, struct ints *numbers);

int process_list_all(struct ints *pids);

/* The value of @key in /proc/@tid/status, to be freed; NULL if there is no such task. */
char *process_status(pid_t tid, const char *key);

/*
 * A path to the file that @tid has mapped at exactly these addresses, to be freed. With CAP_SYS_ADMIN
 * it reaches the very file, though deleted; without, whatever has that name in the task's root.
 */
char *process_mapped_path(pid_t tid, uint64_t start, uint64_t end);

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_START_TIME = 22,
	STAT_START_STACK = 28,
	STAT_PENDING_SIGNALS = 31,
	NR_STAT_FIELDS,
};

/* Those that cannot be read are 0. */
void process_read_stat(pid_t pid, uint64_t fields[NR_STAT_FIELDS]);

/* Is the task gone, or a zombie? */
bool process_has_ended(pid_t tid);
/* Has each thread of @pid ended, begun to, or been killed? */
bool process_is_exiting(pid_t pid);
size_t process_count_ended(const struct ints *tids);

/* Its ELF header, or NULL if the kernel gives none. */
const void *process_own_vdso(void);
size_t process_own_vdso_size(void);

uint64_t monotonic_ns(void);
/* The CPU time that the calling thread has used. */
uint64_t thread_cpu_ns(void);

#endif
