// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perf/package.h"
#include "perf/query.h"
#include "util/bytes.h"
#include "util/child_wait.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"

#define CHUNK 16384
#define MAX_ANSWER (1 << 20)

static char *ask(char *const *argv, const char *task, struct wait_rules *rules)
{
	struct child_wait wait = { .rules = rules, .name = "perf", .task = task };
	FILE *stream __fclose = process_open(argv, ERRORS_WITH_OUTPUT, &wait.pid);
	struct bytes answer __cleanup(bytes_free) = {};
	struct pollfd input = { stream ? fileno(stream) : -1, POLLIN, 0 };
	ssize_t got = 1;
	int error = 0;

	if (!stream) {
		diag_note("cannot run %s: %s\n  %s", argv[0], strerror(errno),
			  errno == EMFILE ? "raise the limit on open files (ulimit -n)"
					  : perf_install_hint());
		return NULL;
	}
	while (got > 0 && answer.size < MAX_ANSWER && !error) {
		error = child_wait_poll(&wait, &input, 1);
		if (error || !input.revents)
			continue;
		got = read(input.fd, bytes_reserve(&answer, CHUNK), CHUNK);
		answer.size += got > 0 ? got : 0;
	}
	child_kill(wait.pid);
	bytes_add(&answer, "", 1);
	return error ? NULL : xstrdup(answer.at);
}

char *perf_query_help(char *perf, struct wait_rules *rules)
{
	return ask((char *[]){ perf, "record", "-h", NULL }, "list its options", rules);
}

bool perf_query_is_from(char *perf, const char *version)
{
	static const char label[] = "perf version ";
	struct wait_rules rules = WAIT_RULES_DEFAULT;
	char *answer __free = ask((char *[]){ perf, "version", NULL }, "tell its version", &rules);
	const char *found = answer ? strstr(answer, label) : NULL;

	return found && strverscmp(found + strlen(label), version) >= 0;
}

/* The system's file is under the prefix that perf was built for, unless that is /usr. */
static bool has_config_file(const char *perf)
{
	char *own __free = xformat("%s/.perfconfig", getenv("HOME") ?: "");
	char *beside __free = xformat("%.*s../etc/perfconfig", (int)(basename(perf) - perf), perf);

	return getenv("PERF_CONFIG") || !access(own, F_OK) || !access(beside, F_OK) ||
	       !access("/etc/perfconfig", F_OK);
}

int perf_query_config(char *perf, char *key, char **value)
{
	char *wanted __free = xformat("%s=", key), *answer __free = NULL;
	/* Signals are not caught yet, so they end the wait by themselves. */
	struct wait_rules rules = WAIT_RULES_DEFAULT;
	const char *found;

	*value = NULL;
	/* Spare most recordings a start of perf. */
	if (!has_config_file(perf))
		return 0;
	answer = ask((char *[]){ perf, "config", key, NULL }, "read its configuration", &rules);
	if (!answer)
		return -1;
	found = strstr(answer, wanted);
	if (found) {
		found += strlen(wanted);
		*value = xstrndup(found, strcspn(found, "\n"));
	}
	return 0;
}
