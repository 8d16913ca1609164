// SPDX-License-Identifier: GPL-2.0-only
/* --bpf OBJECT: the user's own program, linked with our toggle and given the gate's maps. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "trigger/kind.h"
#include "util/diag.h"
#include "util/text.h"

#define MAX_OBJECT_MB 64
#define VERIFIER_LOG_SIZE (16 << 20)
#define VERIFIER_LINES 12
#define HOW_TO_BUILD "build it with perfgate.bpf.h: clang -target bpf -mcpu=v3 -O2 -g -c"

static const unsigned char toggle_library[] = {
#include "toggle_library.h"
};

static const unsigned char trial_object[] = {
#include "trial_library.h"
};

struct user_program {
	const char *path;
	struct bpf_object *object;
	struct {
		struct bpf_link **items;
		size_t count;
	} links;
	char *verifier_log;
};

static int refuse(const char *path, const char *problem)
{
	libbpf_log_print();
	return fail("cannot use the BPF object %s: %s\n  " HOW_TO_BUILD, path, problem);
}

static int check_object(const char *path)
{
	struct bpf_object *object;
	const char *problem = NULL;
	struct stat file;

	if (stat(path, &file))
		return refuse(path, strerror(errno));
	if (!S_ISREG(file.st_mode) || file.st_size > MAX_OBJECT_MB << 20)
		return refuse(path, "it is not a regular file of at most 64 MB");
	object = bpf_object__open_file(path, NULL);
	if (!object)
		return refuse(path, "libbpf cannot read it");
	if (!bpf_object__next_program(object, NULL))
		problem = "it has no program";
	else if (!bpf_object__find_map_by_name(object, "perfgate_word"))
		problem = "it does not include our header, so it cannot open the gate";
	bpf_object__close(object);
	return problem ? refuse(path, problem) : 0;
}

/* Link into the file @output. libbpf's linker takes only paths. */
static int link_with_library(const char *path, const char *output)
{
	int library __close = memfd_create("toggle", MFD_CLOEXEC);
	char *library_path __free = xformat("/proc/self/fd/%d", library);
	struct bpf_linker *linker;
	int error;

	if (write(library, toggle_library, sizeof(toggle_library)) != sizeof(toggle_library))
		return -1;
	linker = bpf_linker__new(output, NULL);
	if (!linker)
		return -1;
	error = bpf_linker__add_file(linker, path, NULL) ?:
			bpf_linker__add_file(linker, library_path, NULL) ?:
			bpf_linker__finalize(linker);
	bpf_linker__free(linker);
	return error;
}

static int program_parse(struct span *span, const struct spans *earlier)
{
	for (size_t i = 0; i < earlier->count; i++)
		if (earlier->items[i].kind == span->kind)
			return fail(
				"--bpf is given twice\n  join the objects with 'bpftool gen object'");
	return 0;
}

static int program_resolve(void *state, const struct span *span,
			   const struct trigger_context *context __maybe_unused)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "toggle",
		    .kernel_log_size = VERIFIER_LOG_SIZE);
	int linked __close = memfd_create("linked", MFD_CLOEXEC);
	char *linked_path __free = xformat("/proc/self/fd/%d", linked);
	struct user_program *user = state;
	const char *path = span->name;
	struct bpf_program *program;

	user->path = path;
	libbpf_log_keep();
	if (check_object(path))
		return -1;
	user->verifier_log = xzalloc(VERIFIER_LOG_SIZE);
	options.kernel_log_buf = user->verifier_log;
	if (!link_with_library(path, linked_path))
		user->object = bpf_object__open_file(linked_path, &options);
	if (!user->object)
		return refuse(path, "it does not link with perfgate's toggle");
	bpf_object__for_each_program(program, user->object)
		if (text_after(bpf_program__section_name(program), "uretprobe"))
			diag_warn(
				"%s uses a uretprobe, which can crash C++, Rust and Go programs and cuts DWARF stacks\n"
				"  --to FUNC%%return is safe",
				bpf_program__name(program));
	return 0;
}

static void program_describe(const void *state, FILE *out)
{
	const struct user_program *user = state;
	struct bpf_program *program;

	bpf_object__for_each_program(program, user->object) {
		char *line __free = xformat("bpf %s %s", bpf_program__name(program),
					    bpf_program__section_name(program));

		text_mask_controls(line, "");
		fprintf(out, "%s\n", line);
	}
}

/* The compiler keeps this function of perfgate.bpf.h only if it is called. */
static bool gives_labels(const struct bpf_object *object)
{
	const struct btf *btf = bpf_object__btf(object);

	return btf && btf__find_by_name_kind(btf, "perfgate__give_label", BTF_KIND_FUNC) > 0;
}

static void program_configure(void *state, struct gate *gate)
{
	const struct user_program *user = state;
	struct settings *settings = gate_settings(gate);

	settings->user_program = true;
	settings->labelled |= settings->timed && gives_labels(user->object);
}

static int report_load_failure(struct user_program *user)
{
	char *log = user->verifier_log, *tail = log + strlen(log);
	int error = errno;

	for (int lines = 0; tail > log && lines <= VERIFIER_LINES; tail--)
		lines += tail[-1] == '\n';
	if (!*log) {
		libbpf_log_print();
		return fail("cannot load %s: %s\n  libbpf's messages are above", user->path,
			    strerror(error));
	}
	text_mask_controls(tail, "\n\t");
	fputs(tail > log ? tail + 1 : tail, stderr);
	return fail("the kernel's verifier refused a program in %s\n"
		    "  its last lines are above; 'bpftool prog load' shows them all",
		    user->path);
}

static int attach_one(struct user_program *user, const struct bpf_program *program,
		      struct gate *gate)
{
	struct bpf_link *link = bpf_program__attach(program);
	int error = errno, copy;

	if (!link) {
		libbpf_log_print();
		return fail(
			"cannot attach %s of %s to '%s': %s\n"
			"  its section must name a place that this kernel has, as in SEC(\"raw_tp/sys_enter\")",
			bpf_program__name(program), user->path, bpf_program__section_name(program),
			strerror(error));
	}
	list_add(&user->links, link);
	copy = fcntl(bpf_link__fd(link), F_DUPFD_CLOEXEC, 0);
	if (copy >= 0)
		gate_hold(gate, copy);
	copy = fcntl(bpf_program__fd(program), F_DUPFD_CLOEXEC, 0);
	if (copy < 0)
		return fail_bpf("keep the BPF object's programs");
	gate_hold_program(gate, copy);
	return 0;
}

static int program_attach(void *state, struct gate *gate)
{
	struct user_program *user = state;
	struct bpf_program *program;

	/* The linker has refused any map of the user's that has the name of one of ours. */
	if (gate_share_maps(gate, user->object))
		return -1;
	if (bpf_object__load(user->object))
		return report_load_failure(user);
	bpf_object__for_each_program(program, user->object)
		if (bpf_program__autoload(program) && attach_one(user, program, gate))
			return -1;
	return 0;
}

static void program_free(void *state)
{
	struct user_program *user = state;

	for (size_t i = 0; i < user->links.count; i++)
		bpf_link__destroy(user->links.items[i]);
	free(user->links.items);
	bpf_object__close(user->object);
	free(user->verifier_log);
}

static int add_trial(struct spans *spans)
{
	/* The span names it, so it stays open until doctor exits. */
	int object = memfd_create("trial", MFD_CLOEXEC);
	char *path __free = xformat("/proc/self/fd/%d", object);

	if (object < 0 || write(object, trial_object, sizeof(trial_object)) != sizeof(trial_object))
		return fail("cannot make a file in memory: %s\n  --bpf needs memfd_create()",
			    strerror(errno));
	return spans_add_option(spans, &program_trigger, path);
}

const struct trigger_kind program_trigger = {
	.syntax = { .naming = NAMED_BY_OPTION, .word = "bpf", .form = "OBJECT",
		    .purpose = "your BPF program opens windows, through perfgate.bpf.h", },
	.why_unopened =
		"the BPF program enabled nothing for a recorded thread\n"
		"  check its condition; from an interrupt or another process, use bpf_perf_event_sample_enable_all()",
	.trials = { { "bpf", "--bpf", NEEDS_ONLY_THE_GATE, add_trial } },
	.nr_trials = 1,
	.state_size = sizeof(struct user_program),
	.parse = program_parse,
	.resolve = program_resolve,
	.describe = program_describe,
	.configure = program_configure,
	.attach = program_attach,
	.free = program_free,
};
