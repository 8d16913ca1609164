// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "arch/arch.h"
#include "symbols/debuginfo.h"
#include "symbols/image_set.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"

/* Take @image, whose name is a path under @root, unless the set has that file already. */
static struct image *adopt(struct image_set *set, struct image *image, const char *root)
{
	for (size_t i = 0; i < set->all.count; i++) {
		if (image_same_file(set->all.items[i], image)) {
			image_close(image);
			return set->all.items[i];
		}
	}
	image_adopt_debuginfo(image, debuginfo_open(image, root, &set->mismatched));
	list_add(&set->all, image);
	return image;
}

bool images_contain(const struct images *images, const struct image *image)
{
	for (size_t i = 0; i < images->count; i++)
		if (images->items[i] == image)
			return true;
	return false;
}

static void add_once(struct images *images, struct image *image)
{
	if (!images_contain(images, image))
		list_add(images, image);
}

static struct image *add_required(struct image_set *set, const char *option, const char *path)
{
	const char *problem;
	struct image *image = image_open(path, path, &problem);

	if (image)
		return adopt(set, image, "");
	diag_note("cannot look for functions in %s: %s\n"
		  "  name a program or library by its path, as in %s ./server:FUNC",
		  path, problem, option);
	return NULL;
}

/* Processes also map executable files that are not ELF, for their JIT compilers. */
static bool add_if_elf(struct image_set *set, struct images *list, const char *path,
		       const char *root, const char *name)
{
	const char *problem;
	struct image *image = image_open(path, name, &problem);

	if (image)
		add_once(list, adopt(set, image, root));
	return image;
}

/* glibc loads the unwinder beside it only when a thread first exits or is cancelled. */
static void add_unwinder(struct image_set *set, const char *root, const char *library)
{
	char *name __free = NULL, *path __free = NULL;

	if (!text_after(basename(library), "libc.so"))
		return;
	name = xformat("%.*slibgcc_s.so.1", (int)(basename(library) - library), library);
	path = xformat("%s%s", root, name);
	add_if_elf(set, &set->all, path, root, name);
}

/* What a script's #! line runs, to be freed; NULL if @path is no script. */
static char *script_interpreter(const char *path)
{
	struct strings words __cleanup(strings_free) = {};

	process_read_shebang(path, &words);
	return words.count ? process_find_program(words.items[0]) : NULL;
}

/* Ask the program's own loader, which alone knows the search rules. It runs none of the program. */
static void add_libraries(struct image_set *set, struct images *list, const char *loader,
			  const char *program)
{
	char *real __free = realpath(program, NULL);
	/* @loader may point into an image, whose bytes a forked child does not inherit. */
	char *command __free = xstrdup(loader);
	char *listing __free = process_capture((char *[]){ command, "--list", real, NULL });
	char *rest = listing, *line;

	/* Each is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". */
	while ((line = strsep(&rest, "\n"))) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
		char *path = arrow ? arrow + 4 : line + strspn(line, "\t");

		if (!address || address <= path)
			continue;
		address[-1] = '\0';
		if (!arrow && !strchr(path, '/'))
			continue;
		add_if_elf(set, list, path, "", path);
		add_unwinder(set, "", path);
	}
}

static void add_program(struct image_set *set, const char *path)
{
	char *interpreter __free = script_interpreter(path);
	const char *program = interpreter ?: path;
	struct image *image = image_open(program, program, &set->program_problem);

	if (!image)
		return;
	image = adopt(set, image, "");
	add_once(&set->of_target, image);
	if (image_interpreter(image))
		add_libraries(set, &set->of_target, image_interpreter(image), program);
}

/* Has this file, by its device, inode and name, been opened for an earlier process? */
static bool is_known(const struct strings *known, const char *identity)
{
	for (size_t i = 0; i < known->count; i++)
		if (!strcmp(known->items[i], identity))
			return true;
	return false;
}

/* The task may end at any step, and then adds what it can. */
static int add_mapped(struct image_set *set, pid_t tid, struct strings *known)
{
	char *maps_path __free = xformat("/proc/%d/maps", tid);
	char *root __free = xformat("/proc/%d/root", tid);
	FILE *maps __fclose = fopen(maps_path, "re");
	char *line __free = NULL;
	size_t size = 0;

	if (!maps && errno != ENOENT && errno != ESRCH && !process_has_ended(tid))
		return fail("cannot read %s: %s\n  run perfgate as root (sudo)", maps_path,
			    strerror(errno));
	/* "START-END PERMISSIONS OFFSET DEVICE INODE NAME" */
	while (maps && getline(&line, &size, maps) > 0) {
		char *name = strchr(line, '/'), *path __free = NULL, *at, *identity;
		unsigned long start = strtoul(line, &at, 16), end = strtoul(at + 1, &at, 16);

		if (!name || at[3] != 'x')
			continue;
		name[strcspn(name, "\n")] = '\0';
		strtoul(at + strlen(" r-xp "), &identity, 16);
		if (is_known(known, identity))
			continue;
		/* This reaches the very file, though deleted or in another mount namespace. */
		path = xformat("/proc/%d/map_files/%lx-%lx", tid, start, end);
		if (add_if_elf(set, &set->of_target, path, root, name))
			strings_add(known, identity);
		add_unwinder(set, root, name);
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
	struct strings known __cleanup(strings_free) = {};

	if (set->loaded)
		return 0;
	set->loaded = true;
	if (target->program)
		add_program(set, target->program);
	for (size_t i = 0; i < target->pids.count; i++)
		if (add_mapped(set, live_thread(target->pids.items[i]), &known))
			return -1;
	for (size_t i = 0; i < target->tids.count; i++)
		if (add_mapped(set, target->tids.items[i], &known))
			return -1;
	return 0;
}

bool image_is_called(const struct image *image, const char *name)
{
	const char *rest = text_after(basename(image_name(image)), name);

	return rest && (!*rest || *rest == '.' || *rest == ' ' ||
			(*rest == '-' && rest[1] >= '0' && rest[1] <= '9'));
}

/* Another process may load it, so its exits may lead into libraries that the target lacks. */
static struct image *add_with_libraries(struct image_set *set, const char *option, const char *path)
{
	size_t known = set->all.count;
	struct image *image = add_required(set, option, path);

	/* Not the loader that the file asks for: merely naming a file must not run its code. */
	if (image && set->all.count > known && (image_interpreter(image) || !image_is_fixed(image)))
		add_libraries(set, &set->all, arch_system_loader(), path);
	return image;
}

static struct image *find_in_target(const struct image_set *set, const char *name)
{
	for (size_t i = 0; i < set->of_target.count; i++)
		if (image_is_called(set->of_target.items[i], name))
			return set->of_target.items[i];
	return NULL;
}

bool image_set_can_find(const struct image_set *set, const char *file)
{
	char *on_path __free = process_find_program(file);

	return strchr(file, '/') || find_in_target(set, file) || !access(file, F_OK) || on_path;
}

struct image *image_set_find(struct image_set *set, const char *option, const char *file)
{
	char *on_path __free = NULL;

	if (strchr(file, '/'))
		return add_with_libraries(set, option, file);
	if (find_in_target(set, file))
		return find_in_target(set, file);
	if (access(file, F_OK))
		on_path = process_find_program(file);
	return add_with_libraries(set, option, on_path ?: file);
}

struct image *image_set_open_alone(const char *path, const char *name, const char *root,
				   const char **problem)
{
	struct strings mismatched __cleanup(strings_free) = {};
	struct image *image = image_open(path, name, problem);

	if (image)
		image_adopt_debuginfo(image, debuginfo_open(image, root, &mismatched));
	return image;
}

void image_set_free(struct image_set *set)
{
	for (size_t i = 0; i < set->all.count; i++)
		image_close(set->all.items[i]);
	strings_free(&set->mismatched);
	free(set->all.items);
	free(set->of_target.items);
	*set = (struct image_set){};
}
