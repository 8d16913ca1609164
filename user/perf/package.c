// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "perf/package.h"
#include "util/memory.h"
#include "util/text.h"

static const struct {
	const char *distribution, *hint;
} hints[] = {
	{ "debian", "install it: apt install linux-perf" },
	{ "ubuntu", "install it: apt install linux-tools-common linux-tools-$(uname -r)" },
	{ "fedora", "install it: dnf install perf" },
	{ "arch", "install it: pacman -S perf" },
};

/* @key lists distributions, the closest first. */
static const char *hint_by(const char *key)
{
	FILE *file __fclose = fopen("/etc/os-release", "re");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		char *rest = text_after(line, key) ? line + strlen(key) : NULL, *name;

		while ((name = strsep(&rest, " \"'\n")))
			for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
				if (!strcmp(name, hints[i].distribution))
					return hints[i].hint;
	}
	return NULL;
}

const char *perf_install_hint(void)
{
	int error = errno;
	const char *hint = hint_by("ID=") ?: hint_by("ID_LIKE=");

	errno = error;
	return hint ?: "install your distribution's package of perf";
}
