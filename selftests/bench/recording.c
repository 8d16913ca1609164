// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <jansson.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "figure.h"
#include "recording.h"

#define LOOK_US 5000

long account(const char *group, const char *key)
{
	json_auto_t *summary = json_load_file("summary.json", 0, NULL);
	json_t *count = json_object_get(json_object_get(summary, group), key);

	if (!json_is_integer(count))
		errx(1, "the summary has no %s.%s", group, key);
	return (long)json_integer_value(count);
}

void expect_windows(long count)
{
	long opened = account("windows", "opened"), closed = account("windows", "closed");

	if (opened != count || closed != count)
		errx(1, "of %ld windows, %ld opened and %ld closed", count, opened, closed);
}

void expect(bool holds, const char *what)
{
	if (!holds)
		errx(1, "expected %s", what);
}

double file_mb(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		err(1, "%s", path);
	return (double)file.st_size / MB;
}

void remove_recording(void)
{
	unlink("perf.data");
	unlink("perf.data.old");
	unlink("perf.data.windows");
}

double share_under(const char *function, const char *other)
{
	struct child *script = spawn("perf script -i perf.data --no-inline -F event,ip,sym");
	long samples = 0, under = 0;
	bool counted = false;
	const char *line;

	while ((line = next_line(script))) {
		const char *name = strrchr(line, ' ');

		if (*line && *line != '\t') {
			samples++;
			counted = false;
		} else if (name && !counted) {
			counted =
				!strcmp(name + 1, function) || (other && !strcmp(name + 1, other));
			under += counted;
		}
	}
	finish(script);
	expect(under, "plain perf to sample the function");
	return (double)under / (double)samples;
}

/* The sieve and the guardian run the same private copy. */
static void find_perfgates(struct ints *found)
{
	struct ints pids __cleanup(ints_free) = {};
	struct stat ours, theirs;

	expect(!stat("perfgate", &ours) && !process_list_all(&pids), "a list of processes");
	for (size_t i = 0; i < pids.count; i++) {
		char *program __free = xformat("/proc/%d/exe", pids.items[i]);

		if (!stat(program, &theirs) && theirs.st_dev == ours.st_dev &&
		    theirs.st_ino == ours.st_ino)
			list_add(found, pids.items[i]);
	}
	expect(found->count, "perfgate to be running");
}

static double sum_peaks(const struct ints *pids)
{
	double kib = 0;

	for (size_t i = 0; i < pids->count; i++) {
		char *peak __free = process_status(pids->items[i], "VmHWM");

		kib += peak ? strtod(peak, NULL) : 0;
	}
	return kib * 1024 / MB;
}

double peak_mb(void)
{
	struct ints pids __cleanup(ints_free) = {};

	find_perfgates(&pids);
	return sum_peaks(&pids);
}

/* wait4() would give the peak of perf, which is larger. */
double finish_with_peak_mb(struct child *perfgate)
{
	struct ints pids __cleanup(ints_free) = {};
	double peak = 0;

	find_perfgates(&pids);
	do {
		double sum = sum_peaks(&pids);

		peak = MAX(peak, sum);
		close_input(perfgate);
		usleep(LOOK_US);
	} while (!process_has_ended(perfgate->pid));
	finish(perfgate);
	return peak;
}
