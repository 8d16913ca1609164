// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "symbols/image_set.h"
#include "util/diag.h"
#include "util/process.h"

/* Take @image, unless the set has that file already. */
static struct image *adopt(struct image_set *set, struct image *image)
{
	for (size_t i = 0; i < set->all.count; i++) {
		if (image_same_file(set->all.items[i], image)) {
			image_close(image);
			return set->all.items[i];
		}
	}
	list_add(&set->all, image);
	return image;
}

static void note_of_target(struct image_set *set, struct image *image)
{
	for (size_t i = 0; i < set->of_target.count; i++)
		if (set->of_target.items[i] == image)
			return;
	list_add(&set->of_target, image);
}

static struct image *add_required(struct image_set *set, const char *path, const char *name)
{
	const char *problem;
	struct image *image = image_open(path, name, &problem);

	if (image)
		return adopt(set, image);
	diag_note("cannot look for functions in %s: %s\n"
		  "  name a program or library by its path, as in --in ./server:FUNC",
		  name, problem);
	return NULL;
}

/* Processes also map executable files that are not ELF, for their JIT compilers. */
static void add_if_elf(struct image_set *set, const char *path, const char *name)
{
	const char *problem;
	struct image *image = image_open(path, name, &problem);

	if (image)
		note_of_target(set, adopt(set, image));
}

/* What a script's #! line runs, to be freed; NULL if @path is no script. */
static char *script_interpreter(const char *path)
{
	FILE *script __fclose = fopen(path, "re");
	char line[256], *rest, *word;

	if (!script || !fgets(line, sizeof(line), script) || !text_after(line, "#!"))
		return NULL;
	word = strtok_r(line + 2, " \t\n", &rest);
	if (word && !strcmp(basename(word), "env")) {
		do
			word = strtok_r(NULL, " \t\n", &rest);
		while (word && (*word == '-' || strchr(word, '=')));
	}
	return word ? process_find_program(word) : NULL;
}

/* Ask the program's own loader, which alone knows the search rules. It runs none of the program. */
static void add_libraries(struct image_set *set, const char *loader, const char *program)
{
	char *real __free = realpath(program, NULL);
	char *listing __free = process_capture((char *[]){ (char *)loader, "--list", real, NULL });
	char *rest = listing, *line;

	/* Each is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". */
	while ((line = strsep(&rest, "\n"))) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
		char *path = arrow ? arrow + 4 : line + strspn(line, "\t");

		if (!address || address <= path)
			continue;
		address[-1] = '\0';
		if (arrow || strchr(path, '/'))
			add_if_elf(set, path, path);
	}
}

static int add_program(struct image_set *set, const char *path)
{
	char *interpreter __free = script_interpreter(path);
	const char *program = interpreter ?: path;
	struct image *image = add_required(set, program, program);

	if (!image)
		return -1;
	note_of_target(set, image);
	if (image_interpreter(image))
		add_libraries(set, image_interpreter(image), program);
	return 0;
}

static int add_mapped(struct image_set *set, pid_t tid)
{
	char *maps_path __free = xformat("/proc/%d/maps", tid);
	FILE *maps __fclose = fopen(maps_path, "re");
	char *line __free = NULL;
	size_t size = 0;

	if (!maps)
		return fail("cannot read %s: %s\n  run perfgate as root (sudo)", maps_path,
			    strerror(errno));
	while (getline(&line, &size, maps) > 0) {
		char *name = strchr(line, '/'), *path __free = NULL, *at;
		unsigned long start = strtoul(line, &at, 16), end = strtoul(at + 1, &at, 16);

		if (!name || at[3] != 'x')
			continue;
		name[strcspn(name, "\n")] = '\0';
		/* This reaches the very file, though deleted or in another mount namespace. */
		path = xformat("/proc/%d/map_files/%lx-%lx", tid, start, end);
		add_if_elf(set, path, name);
	}
	return 0;
}

/* A main thread that has exited shows no mappings, so ask one that lives. */
static pid_t live_thread(pid_t pid)
{
	struct ints tids __cleanup(ints_free) = {};

	process_list(pid, "task", &tids);
	for (size_t i = 0; i < tids.count; i++)
		if (!process_has_ended(tids.items[i]))
			return tids.items[i];
	return pid;
}

int image_set_load(struct image_set *set, const struct target *target)
{
	if (target->program && add_program(set, target->program))
		return -1;
	for (size_t i = 0; i < target->pids.count; i++)
		if (add_mapped(set, live_thread(target->pids.items[i])))
			return -1;
	for (size_t i = 0; i < target->tids.count; i++)
		if (add_mapped(set, target->tids.items[i]))
			return -1;
	return 0;
}

/* "libc" and "libc.so.6" name libc.so.6 and libc-2.31.so, but not libcap.so or libc-client.so. */
static bool is_called(const struct image *image, const char *name)
{
	const char *rest = text_after(basename(image_name(image)), name);

	return rest && (!*rest || *rest == '.' || *rest == ' ' ||
			(*rest == '-' && rest[1] >= '0' && rest[1] <= '9'));
}

struct image *image_set_find(struct image_set *set, const char *file)
{
	char *on_path __free = NULL;

	if (strchr(file, '/'))
		return add_required(set, file, file);
	for (size_t i = 0; i < set->of_target.count; i++)
		if (is_called(set->of_target.items[i], file))
			return set->of_target.items[i];
	if (access(file, F_OK))
		on_path = process_find_program(file);
	return add_required(set, on_path ?: file, on_path ?: file);
}

void image_set_free(struct image_set *set)
{
	for (size_t i = 0; i < set->all.count; i++)
		image_close(set->all.items[i]);
	free(set->all.items);
	free(set->of_target.items);
	*set = (struct image_set){};
}
