// SPDX-License-Identifier: GPL-2.0-only
/* reloader PLUGIN: once stdin ends, load, call and unload it three times, at three addresses. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>

#include "mark.h"

static void *call(void *plugin, const char *name, const char *version)
{
	void (*function)(void);

	function = dlvsym(plugin, name, version);
	if (!function)
		errx(1, "%s", dlerror());
	function();
	mark('a');
	return function;
}

static void load_and_unload(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	Dl_info info;

	if (!plugin)
		errx(1, "%s", dlerror());
	call(plugin, "versioned", "PLUGIN_1");
	call(plugin, "versioned", "PLUGIN_2");
	dladdr(call(plugin, "plugged", "PLUGIN_1"), &info);
	dlclose(plugin);
	/* Proves that it is gone, and keeps the next load from the same place. */
	if (mmap(info.dli_fbase, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
		 -1, 0) != info.dli_fbase)
		errx(1, "%s is still loaded", path);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: reloader PLUGIN");
	while (getchar() != EOF)
		continue;
	for (int i = 0; i < 3; i++)
		load_and_unload(argv[1]);
	return 0;
}
