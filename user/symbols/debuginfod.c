// SPDX-License-Identifier: GPL-2.0-only
/* The client is loaded on demand, as libdw does: with curl it is thirty libraries. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "symbols/debuginfod.h"
#include "util/diag.h"
#include "util/progress.h"

#define CLIENT "libdebuginfod.so.1"

typedef int (*progress_handler)(void *client, long done, long total);

static struct {
	void *(*begin)(void);
	void (*set_progressfn)(void *client, progress_handler handler);
	int (*find_debuginfo)(void *client, const char *build_id, int size, char **path);
	void (*end)(void *client);
} api;

static const char *activity;
/* After one failure, every other library would wait as long for the same one. */
static bool has_failed;

bool debuginfod_is_wanted(void)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	return !has_failed && servers && servers[strspn(servers, " ")];
}

static bool load_client(void)
{
	void *library = dlopen(CLIENT, RTLD_NOW);

	if (!library)
		return false;
	api.begin = dlsym(library, "debuginfod_begin");
	api.set_progressfn = dlsym(library, "debuginfod_set_progressfn");
	api.find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
	api.end = dlsym(library, "debuginfod_end");
	return api.begin && api.set_progressfn && api.find_debuginfo && api.end;
}

/* Not 0 cancels. These signals may be blocked by now, for the poll loop to read. */
static int on_progress(void *client __maybe_unused, long done, long total)
{
	sigset_t pending;

	progress_show(activity, done > 0 ? done : 0, total > 0 ? total : 0);
	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM));
}

char *debuginfod_fetch(const char *build_id, const char *name)
{
	char *text __free = xformat("downloading the debug file of %s", basename(name));
	char *path = NULL;
	void *client;
	int fd __close = -1;

	if (!debuginfod_is_wanted())
		return NULL;
	client = load_client() ? api.begin() : NULL;
	if (!client) {
		has_failed = true;
		diag_note("cannot ask the servers in DEBUGINFOD_URLS: " CLIENT " does not load\n"
			  "  install elfutils' debuginfod client");
		return NULL;
	}
	activity = text;
	api.set_progressfn(client, on_progress);
	/* A size of 0 means that the id is in hexadecimal. */
	fd = api.find_debuginfo(client, build_id, 0, &path);
	api.end(client);
	activity = NULL;
	progress_end();
	if (fd >= 0)
		return path;
	if (fd != -ENOENT) {
		has_failed = true;
		diag_note("cannot download the debug file of %s: %s\n"
			  "  check the servers in DEBUGINFOD_URLS, or unset it",
			  name, strerror(-fd));
	}
	return NULL;
}
