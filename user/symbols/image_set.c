// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "symbols/debuginfo.h"
#include "symbols/image_set.h"
#include "symbols/libraries.h"
#include "symbols/mapped_path.h"
#include "symbols/sizeless.h"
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
	debuginfo_attach(image, root, &set->mismatched);
	sizeless_add(image);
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

static void add_libraries(struct image_set *set, struct images *list, const struct image *image)
{
	struct strings paths __cleanup(strings_free) = {};

	libraries_list(image, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		add_if_elf(set, list, paths.items[i], "", paths.items[i]);
		add_unwinder(set, "", paths.items[i]);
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
	add_libraries(set, &set->of_target, image);
}

/* Has this file, by its device, inode and name, been opened for an earlier process? */
static bool is_known(const struct strings *known, const char *identity)
{
	for (size_t i = 0; i < known->count; i++)
		if (!strcmp(known->items[i], identity))
			return true;
	return false;
}

/* A file's first mapping in a process, from which the places of its other parts follow. */
struct first_mapping {
	struct extent place;
	/* "DEVICE INODE NAME", or NULL. */
	char *identity;
	const struct image *image;
	bool was_sought;
};

static void first_mapping_free(struct first_mapping *first)
{
	free(first->identity);
}

static struct image *find_by_path(const struct image_set *set, const char *path)
{
	struct stat wanted, file;

	if (stat(path, &wanted))
		return NULL;
	for (size_t i = 0; i < set->all.count; i++)
		if (!fstat(image_fd(set->all.items[i]), &file) && file.st_dev == wanted.st_dev &&
		    file.st_ino == wanted.st_ino)
			return set->all.items[i];
	return NULL;
}

/* The addresses in @image whose code belongs at @place, if it starts at @base; or none. */
static struct extent code_at(const struct image *image, uint64_t base, struct extent place)
{
	size_t count;
	const Elf64_Phdr *segments = image_segments(image, &count);

	for (size_t i = 0; i < count; i++) {
		if (segments[i].p_type != PT_LOAD)
			continue;
		if (!segments[i].p_offset)
			base -= segments[i].p_vaddr;
		if ((segments[i].p_flags & PF_X) && place.end > base + segments[i].p_vaddr &&
		    place.start < base + segments[i].p_vaddr + segments[i].p_filesz)
			return (struct extent){ place.start - base, place.end - base };
	}
	return (struct extent){};
}

/* If all of a file's code has moved, nothing else shows that the process runs it. */
static const struct image *add_if_moved(struct image_set *set, const struct first_mapping *first,
					const char *path, const char *root, struct extent place)
{
	const char *problem;
	struct image *image = image_open(path, strchr(first->identity, '/'), &problem);

	if (!image)
		return NULL;
	if (!code_at(image, first->place.start, place).end) {
		image_close(image);
		return NULL;
	}
	image = adopt(set, image, root);
	add_once(&set->of_target, image);
	return image;
}

/* @place is executable, and not of the file before it. Does it stand in for that file's code? */
static bool note_if_moved(struct image_set *set, struct first_mapping *first, pid_t tid,
			  const char *root, struct extent place)
{
	struct moved_code moved = { .pid = tid };

	if (!first->was_sought) {
		char *path __free = mapped_path(tid, first->place, strchr(first->identity, '/'));

		first->image =
			find_by_path(set, path) ?: add_if_moved(set, first, path, root, place);
		first->was_sought = true;
	}
	if (!first->image)
		return false;
	moved.image = first->image;
	moved.code = code_at(first->image, first->place.start, place);
	if (moved.code.end)
		list_add(&set->moved, moved);
	return moved.code.end;
}

/* The task may end at any step, and then adds what it can. */
static int add_mapped(struct image_set *set, pid_t tid, struct strings *known)
{
	char *maps_path __free = xformat("/proc/%d/maps", tid);
	char *root __free = xformat("/proc/%d/root", tid);
	struct first_mapping first __cleanup(first_mapping_free) = {};
	FILE *maps __fclose = fopen(maps_path, "re");
	char *line __free = NULL;
	struct stat st;
	size_t size = 0;

	/* CAP_PERFMON shows a process's mappings, but not its files. */
	if (stat(root, &st) && errno == EACCES)
		return fail(
			"cannot read the files of process %d, which is another user's\n"
			"  run perfgate as root (sudo), or add CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH",
			tid);
	if (!maps && errno != ENOENT && errno != ESRCH && !process_has_ended(tid))
		return fail("cannot read %s: %s\n  run perfgate as root (sudo)", maps_path,
			    strerror(errno));
	strings_add(&set->roots, root);
	/* "START-END PERMISSIONS OFFSET DEVICE INODE NAME" */
	while (maps && getline(&line, &size, maps) > 0) {
		char *name = strchr(line, '/'), *path __free = NULL, *key __free = NULL, *at,
		     *identity;
		uint64_t start = strtoul(line, &at, 16), end = strtoul(at + 1, &at, 16);
		uint64_t offset = strtoul(at + strlen(" r-xp "), &identity, 16);
		const struct extent place = { start, end };
		bool is_code = at[3] == 'x';

		identity[strcspn(identity, "\n")] = '\0';
		if (is_code && first.identity && strcmp(first.identity, identity) != 0 &&
		    note_if_moved(set, &first, tid, root, place))
			continue;
		if (name && !offset && strcmp(first.identity ?: "", identity) != 0) {
			first_mapping_free(&first);
			first = (struct first_mapping){ place, xstrdup(identity), NULL, false };
		}
		if (!name || !is_code)
			continue;
		path = mapped_path(tid, place, name);
		/* A file that overlayfs has copied up shares its identity with the one below. */
		key = xformat("%s %s", identity, strstr(path, "/map_files/") ? "" : path);
		if (is_known(known, key))
			continue;
		if (add_if_elf(set, &set->of_target, path, root, name))
			strings_add(known, key);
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

	/* musl's loader is its C library too. */
	if (text_after(basename(image_name(image)), "ld-musl-") &&
	    (!strcmp(name, "libc") || !strcmp(name, "libc.so") || text_after(name, "libc.musl")))
		return true;
	return rest && (!*rest || *rest == '.' || *rest == ' ' ||
			(*rest == '-' && rest[1] >= '0' && rest[1] <= '9'));
}

/* Another process may load it, so its exits may lead into libraries that the target lacks. */
static struct image *add_with_libraries(struct image_set *set, const char *option, const char *path)
{
	size_t known = set->all.count;
	struct image *image = add_required(set, option, path);

	if (image && set->all.count > known)
		add_libraries(set, &set->all, image);
	return image;
}

static struct image *find_in_target(const struct image_set *set, const char *name)
{
	for (size_t i = 0; i < set->of_target.count; i++)
		if (image_is_called(set->of_target.items[i], name))
			return set->of_target.items[i];
	return NULL;
}

/* What /proc/PID/maps would call @fd's file; to be freed, or NULL. */
static char *name_of(int fd)
{
	char *link __free = xformat("/proc/self/fd/%d", fd), name[PATH_MAX] = {};

	return fd >= 0 && readlink(link, name, sizeof(name) - 1) > 0 ? xstrdup(name) : NULL;
}

/* Its symbolic links must not lead out of @root. */
static int open_under(const char *root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	int directory __close = open(root, O_PATH | O_CLOEXEC);

	return *path == '/' ? (int)syscall(SYS_openat2, directory, path, &how, sizeof(how)) : -1;
}

/* The names under which a process may have mapped @path, though no file is there any more. */
static void list_names(const struct image_set *set, const char *path, struct strings *names)
{
	char *directory __free = xformat("%.*s.", (int)(basename(path) - path), path);

	for (size_t i = 0; i <= set->roots.count; i++) {
		const char *root = i < set->roots.count ? set->roots.items[i] : NULL;
		int file __close = root ? open_under(root, path) : open(path, O_PATH | O_CLOEXEC);
		int parent __close =
			root ? open_under(root, directory) : open(directory, O_PATH | O_CLOEXEC);
		char *whole __free = name_of(file), *place __free = name_of(parent);

		if (whole)
			strings_add(names, whole);
		if (place)
			strings_take(names,
				     xformat("%s/%s", place[1] ? place : "", basename(path)));
	}
	strings_add(names, path);
}

static bool was_mapped_from(const struct image *image, const struct strings *names)
{
	for (size_t i = 0; i < names->count; i++) {
		const char *rest = text_after(image_name(image), names->items[i]);

		/* After an upgrade, libz.so.1 leads to another file than the libz.so.1.2 in use. */
		if (rest && strstr(basename(names->items[i]), ".so") && strstr(rest, " (deleted)"))
			rest += strspn(rest, ".0123456789");
		if (rest && (!*rest || !strcmp(rest, " (deleted)")))
			return true;
	}
	return false;
}

static struct image *find_mapped(const struct image_set *set, const char *path)
{
	struct strings names __cleanup(strings_free) = {};
	struct image *found = find_by_path(set, path);

	if (!images_contain(&set->of_target, found))
		found = NULL;
	list_names(set, path, &names);
	for (size_t i = 0; i < set->of_target.count; i++) {
		struct image *image = set->of_target.items[i];

		if (image == found || !was_mapped_from(image, &names))
			continue;
		if (found) {
			diag_warn(
				"the target has mapped several files from %s, and only one of them is used\n"
				"  name the function without its file, or record each process by itself",
				path);
			break;
		}
		found = image;
	}
	return found;
}

/* A target in a container would load its own file at @path, and not ours. */
static struct image *add_from_container(struct image_set *set, const char *path)
{
	struct stat ours = {}, theirs;

	stat(path, &ours);
	for (size_t i = 0; i < set->roots.count; i++) {
		int fd __close = open_under(set->roots.items[i], path);
		char *link __free = xformat("/proc/self/fd/%d", fd), *name __free = name_of(fd);
		const char *problem;
		struct image *image;

		if (!name || fstat(fd, &theirs) ||
		    (ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino))
			continue;
		image = image_open(link, name, &problem);
		if (image)
			return adopt(set, image, set->roots.items[i]);
	}
	return NULL;
}

static struct image *find_at_path(struct image_set *set, const char *option, const char *path)
{
	struct image *image = set->roots.count ? find_mapped(set, path) : NULL;

	return image ?: add_from_container(set, path) ?: add_with_libraries(set, option, path);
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
		return find_at_path(set, option, file);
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

	if (!image)
		return NULL;
	debuginfo_attach(image, root, &mismatched);
	sizeless_add(image);
	return image;
}

void image_set_free(struct image_set *set)
{
	for (size_t i = 0; i < set->all.count; i++)
		image_close(set->all.items[i]);
	strings_free(&set->mismatched);
	strings_free(&set->roots);
	free(set->moved.items);
	free(set->examined.items);
	free(set->all.items);
	free(set->of_target.items);
	*set = (struct image_set){};
}
