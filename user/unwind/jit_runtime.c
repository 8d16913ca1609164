// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "unwind/jit_runtime.h"
#include "util/process.h"
#include "util/text.h"

#define FIRST_PYTHON_WITH_MAP 12
#define PYTHON_PERF 1

enum node_flag {
	NODE_MAP,
	NODE_INTERPRETED_FRAMES,
	NODE_NO_INLINING,
	NODE_NO_MAGLEV_INLINING,
	NR_NODE_FLAGS,
};

static const struct {
	/* The flag to advise, and each that has its effect, between blanks and without "--". */
	const char *advised, *equivalents;
} node_flags[NR_NODE_FLAGS] = {
	[NODE_MAP] = { "--perf-basic-prof", " perf-basic-prof perf-basic-prof-only-functions " },
	[NODE_INTERPRETED_FRAMES] = { "--interpreted-frames-native-stack",
				      " interpreted-frames-native-stack " },
	[NODE_NO_INLINING] = { "--no-turbo-inlining",
			       " no-turbo-inlining noturbo-inlining no-opt noopt no-turbofan " },
	[NODE_NO_MAGLEV_INLINING] = { "--no-maglev-inlining",
				      " no-maglev-inlining nomaglev-inlining no-maglev nomaglev " },
};

/* The common options of node whose value may be the next argument. */
static const char node_valued_options[] =
	" r require import loader experimental-loader e eval p print pe C conditions env-file title input-type inspect-port disable-warning unhandled-rejections watch-path ";

/* By the name of a program or library, with symbolic links resolved. */
static enum runtime_kind kind_of_file(const char *path)
{
	const char *name = basename(path), *stem = text_after(name, "lib") ?: name;
	const char *minor = text_after(stem, "python3.");

	if (minor && isdigit((unsigned char)*minor))
		return strtol(minor, NULL, 10) < FIRST_PYTHON_WITH_MAP ? RUNTIME_OLD_PYTHON
								       : RUNTIME_PYTHON;
	if (text_after(stem, "python2."))
		return RUNTIME_OLD_PYTHON;
	if (!strcmp(name, "node") || !strcmp(name, "nodejs") || text_after(name, "libnode.so"))
		return RUNTIME_NODE;
	return !strcmp(name, "java") || !strcmp(name, "libjvm.so") ? RUNTIME_JAVA : RUNTIME_UNKNOWN;
}

static const char *find_variable(char *const *environment, const char *name_and_sign)
{
	for (; environment && *environment; environment++)
		if (text_after(*environment, name_and_sign))
			return *environment + strlen(name_and_sign);
	return "";
}

static bool python_has_flag(char *const *argv, char *const *environment)
{
	bool reads_environment = true;

	for (argv++; *argv && **argv == '-' && (*argv)[1]; argv++) {
		/* Letters without a value may come first, as in -uXperf. */
		const char *letters = *argv + 1, *valued = letters + strcspn(letters, "cmWX-");
		const char *value;

		if (letters + strcspn(letters, "EI") < valued)
			reads_environment = false;
		if (*valued == 'c' || *valued == 'm')
			break;
		if (*valued != 'W' && *valued != 'X')
			continue;
		value = valued[1] || !argv[1] ? valued + 1 : *++argv;
		if (*valued == 'X' && (!strcmp(value, "perf") || text_after(value, "perf=")))
			return true;
	}
	return reads_environment &&
	       strtol(find_variable(environment, "PYTHONPERFSUPPORT="), NULL, 10);
}

static bool is_among(const char *option, const char *list)
{
	char *word __free = xformat(" %s ", option + strspn(option, "-"));

	for (char *at = word; (at = strchr(at, '_'));)
		*at = '-';
	return strstr(list, word);
}

static unsigned int node_flags_in(const char *option)
{
	unsigned int flags = 0;

	for (int flag = 0; flag < NR_NODE_FLAGS; flag++)
		if (is_among(option, node_flags[flag].equivalents))
			flags |= 1U << flag;
	return flags;
}

static unsigned int node_flags_missing(char *const *argv, char *const *environment)
{
	char *options __free = xstrdup(find_variable(environment, "NODE_OPTIONS="));
	unsigned int missing = (1U << NR_NODE_FLAGS) - 1;
	char *rest = options, *option;

	while ((option = strsep(&rest, " \"")))
		missing &= ~node_flags_in(option);
	/* What follows the script is the script's. */
	for (argv++; *argv && **argv == '-' && strcmp(*argv, "--") != 0; argv++) {
		missing &= ~node_flags_in(*argv);
		if (argv[1] && *argv[1] != '-' && is_among(*argv, node_valued_options))
			argv++;
	}
	return missing;
}

static struct runtime examine(enum runtime_kind kind, char *const *argv, char *const *environment)
{
	struct runtime runtime = { .kind = kind };

	if (kind == RUNTIME_PYTHON && !python_has_flag(argv, environment))
		runtime.missing = PYTHON_PERF;
	if (kind == RUNTIME_NODE)
		runtime.missing = node_flags_missing(argv, environment);
	return runtime;
}

struct runtime runtime_of_command(const struct target *target)
{
	struct strings shebang __cleanup(strings_free) = {};
	char *interpreter __free = NULL, *file __free = NULL;

	process_read_shebang(target->program, &shebang);
	if (shebang.count)
		interpreter = process_find_program(shebang.items[0]);
	file = realpath(interpreter ?: target->program, NULL);
	if (!file || !target->argv)
		return (struct runtime){};
	return examine(kind_of_file(file), interpreter ? shebang.items : target->argv, environ);
}

static void read_records(pid_t pid, const char *name, char separator, struct strings *records)
{
	char *path __free = xformat("/proc/%d/%s", pid, name), *record __free = NULL;
	FILE *file __fclose = fopen(path, "re");
	size_t size = 0;

	while (file && getdelim(&record, &size, separator, file) > 0) {
		*strchrnul(record, separator) = '\0';
		strings_add(records, record);
	}
}

struct runtime runtime_of_process(pid_t pid)
{
	struct strings mappings __cleanup(strings_free) = {}, argv __cleanup(strings_free) = {};
	struct strings environment __cleanup(strings_free) = {};
	enum runtime_kind kind = RUNTIME_UNKNOWN;
	struct runtime runtime;

	read_records(pid, "maps", '\n', &mappings);
	for (size_t i = 0; i < mappings.count && !kind; i++) {
		char *line = mappings.items[i], *deleted = strstr(line, " (deleted)");

		if (deleted)
			*deleted = '\0';
		if (strstr(line, " r-xp "))
			kind = kind_of_file(line);
	}
	if (!kind)
		return (struct runtime){};
	/* In this order, a process that ends meanwhile shows no arguments. */
	read_records(pid, "environ", '\0', &environment);
	read_records(pid, "cmdline", '\0', &argv);
	if (!argv.count)
		return (struct runtime){};
	runtime = examine(kind, argv.items, environment.items);
	/* A title is one string, padded with zero bytes. */
	runtime.retitled = argv.count > 1 && !*argv.items[1];
	return runtime;
}

void runtime_observe(struct runtime *runtime, const char *text)
{
	if (runtime->kind == RUNTIME_PYTHON && text_after(text, "py::"))
		runtime->missing = 0;
	if (runtime->kind != RUNTIME_NODE)
		return;
	runtime->missing &= ~(1U << NODE_MAP);
	runtime->uses_maglev |= text_after(text, "JS:+") != NULL;
}

bool runtime_is_unsupported(const struct runtime *runtime)
{
	return runtime->kind == RUNTIME_JAVA || runtime->kind == RUNTIME_OLD_PYTHON;
}

static char *node_problem(const struct runtime *runtime)
{
	struct strings flags __cleanup(strings_free) = {};
	char *list __free = NULL;

	for (int flag = 0; flag < NR_NODE_FLAGS; flag++)
		if (runtime->missing >> flag & 1 &&
		    (flag != NODE_NO_MAGLEV_INLINING || runtime->uses_maglev))
			strings_add(&flags, node_flags[flag].advised);
	if (!flags.count)
		return NULL;
	list = strings_join(&flags, " ", " ");
	return xformat(
		"is node %s %s, so %s\n  give node %s before the script's name",
		runtime->retitled ? "with a changed title, and may lack" : "without", list,
		runtime->missing & 1U << NODE_MAP
			? "it writes no perf map for jit:NAME"
			: "a call that is interpreted or inlined can count as outside its function",
		flags.count > 1 ? "those flags" : "that flag");
}

char *runtime_problem(const struct runtime *runtime)
{
	if (runtime->kind == RUNTIME_JAVA)
		return xstrdup(
			"is Java, whose perf map is a snapshot that each recompilation makes wrong\n"
			"  jit:NAME cannot follow it; name a native function, or use a profiler with a JVM agent");
	if (runtime->kind == RUNTIME_OLD_PYTHON)
		return xstrdup(
			"is a Python older than 3.12, which writes no perf map for jit:NAME\n"
			"  run Python 3.12 or later, with -X perf");
	if (runtime->kind == RUNTIME_PYTHON && runtime->missing)
		return xstrdup(
			"is Python without -X perf, so it writes no perf map for jit:NAME\n"
			"  add -X perf, set PYTHONPERFSUPPORT=1, or have it call sys.activate_stack_trampoline('perf')");
	return runtime->kind == RUNTIME_NODE ? node_problem(runtime) : NULL;
}
