// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "arch/stack.h"
#include "unwind/jit_process.h"
#include "util/diag.h"
#include "util/process.h"

#define MAX_ANCESTORS 16
/* A gigabyte. */
#define MAX_READS_AT_ONCE 16384
#define PF_FORKNOEXEC 0x40

void jit_findings_warn(struct jit_findings *findings, const char *who, char *problem)
{
	for (size_t i = 0; problem && i < findings->problems.count; i++) {
		if (!strcmp(findings->problems.items[i], problem)) {
			free(problem);
			return;
		}
	}
	if (!problem)
		return;
	diag_warn("%s %s", who, problem);
	strings_take(&findings->problems, problem);
}

static void warn(const struct jit_process *process, char *problem)
{
	char *who __free = xformat("process %d", process->file.pid);

	jit_findings_warn(process->findings, who, problem);
}

void jit_process_warn_of_runtime(const struct jit_process *process)
{
	warn(process, runtime_problem(&process->runtime));
}

/* Those of V8's builtins that JavaScript calls as functions begin by building a frame like its own. */
static bool is_v8_stub(const struct jit_process *process, const struct perf_map_line *line)
{
	uint32_t code = 0;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec theirs = { (void *)line->start, sizeof(code) }, ours = { &code, sizeof(code) };

	if (!text_after(line->text, "Builtin:"))
		return text_after(line->text, "BytecodeHandler:");
	if (process_vm_readv(process->file.pid, &ours, 1, &theirs, 1, 0) >= 0)
		return !stack_builds_frame(code);
	if (errno == EPERM)
		warn(process,
		     xstrdup("may not be read, so a sample in one of V8's stubs can count as outside its caller\n"
			     "  run perfgate as root"));
	return false;
}

static void take_line(void *context, const struct perf_map_line *line)
{
	struct jit_process *process = context;
	struct jit_findings *findings = process->findings;
	struct jit_range range = { line->start, line->end,
				   jit_names_match(&findings->names, line->text),
				   is_v8_stub(process, line) };

	findings->nr_lines++;
	process->has_lines = true;
	runtime_observe(&process->runtime, line->text);
	/* Leaving out the new line instead would keep alive what it should evict. */
	if (process->code.count >= MAX_JIT_RANGES) {
		findings->nr_crowded_out += process->code.count;
		jit_code_clear(&process->code);
	}
	jit_code_add(&process->code, range);
	if (text_after(line->text, "Builtin:") || text_after(line->text, "BytecodeHandler:"))
		jit_copies_add(&process->copies, process->file.pid, range, &process->code);
}

static bool read_from(struct jit_process *process, struct jit_file *file)
{
	bool has_more = jit_file_read(file, take_line, process);

	jit_copies_forget(&process->copies);
	process->findings->nr_oversized += file->parser.nr_oversized;
	file->parser.nr_oversized = 0;
	return has_more;
}

static void read_all_from(struct jit_process *process, struct jit_file *file)
{
	for (int i = 0; i < MAX_READS_AT_ONCE && read_from(process, file); i++)
		;
}

/* What a forked child inherited stays, if all that goes is an earlier process's file. */
static void forget_lines(struct jit_process *process)
{
	if (process->has_lines)
		jit_code_clear(&process->code);
	process->has_lines = false;
}

bool jit_process_read(struct jit_process *process)
{
	if (process->file.fd < 0 || process->runtime.kind == RUNTIME_JAVA)
		return false;
	if (jit_file_rewind(&process->file))
		forget_lines(process);
	return read_from(process, &process->file);
}

void jit_process_catch_up(struct jit_process *process)
{
	if (jit_process_read(process))
		read_all_from(process, &process->file);
}

/* Only a library may show the runtime, and that is loaded some time after the exec. */
static void identify_runtime(struct jit_process *process)
{
	if (!process->runtime.kind)
		process->runtime = runtime_of_process(process->file.pid);
}

bool jit_process_open_map(struct jit_process *process)
{
	const char *problem;
	bool is_new = jit_file_open(&process->file, &problem);

	if (problem)
		warn(process, xformat("has a /tmp/perf-PID.map that was not read: %s\n"
				      "  remove it, and start the program again",
				      problem));
	if (is_new) {
		forget_lines(process);
		identify_runtime(process);
	}
	return is_new;
}

void jit_process_examine(struct jit_process *process)
{
	int error = jit_file_find_directory(&process->file);

	if (error && error != -ENOENT && error != -ESRCH && !process_has_ended(process->file.pid))
		warn(process, xformat("has a /tmp that cannot be searched for its perf map: %s\n"
				      "  run perfgate as root",
				      strerror(-error)));
	identify_runtime(process);
}

static void init_running(struct jit_file *file, pid_t pid)
{
	char *ids __free = process_status(pid, "NSpid");
	const char *innermost = ids ? strrchr(ids, '\t') : NULL;
	uint64_t stat[NR_STAT_FIELDS];

	process_read_stat(pid, stat);
	jit_file_init(file, pid, innermost ? (pid_t)strtol(innermost, NULL, 10) : pid,
		      stat[STAT_START_TIME] * (1000000000 / sysconf(_SC_CLK_TCK)));
}

/* The process that @pid is a copy of, or 0. An adoptive parent has its stack elsewhere. */
static pid_t forked_from(pid_t pid)
{
	uint64_t child[NR_STAT_FIELDS], parent[NR_STAT_FIELDS];

	process_read_stat(pid, child);
	if (!(child[STAT_FLAGS] & PF_FORKNOEXEC))
		return 0;
	process_read_stat((pid_t)child[STAT_PARENT], parent);
	return parent[STAT_START_STACK] == child[STAT_START_STACK] ? (pid_t)child[STAT_PARENT] : 0;
}

static void read_ancestors(struct jit_process *process)
{
	pid_t line[MAX_ANCESTORS], pid = process->file.pid;
	size_t count = 0;

	while (count < MAX_ANCESTORS && (pid = forked_from(pid)))
		line[count++] = pid;
	while (count--) {
		struct jit_file file __cleanup(jit_file_close);
		const char *problem;

		init_running(&file, line[count]);
		if (!jit_file_find_directory(&file) && jit_file_open(&file, &problem))
			read_all_from(process, &file);
	}
	process->has_lines = false;
}

void jit_process_meet(struct jit_process *process, struct jit_findings *findings, pid_t pid)
{
	*process = (struct jit_process){ .findings = findings };
	init_running(&process->file, pid);
	jit_process_examine(process);
	if (process->runtime.kind != RUNTIME_JAVA)
		read_ancestors(process);
}

void jit_process_fork(struct jit_process *process, struct jit_findings *findings,
		      const struct jit_event *event, const struct jit_process *parent)
{
	*process = (struct jit_process){ .findings = findings };
	jit_file_init(&process->file, (pid_t)event->pid, (pid_t)event->own_pid, event->time_ns);
	if (!parent) {
		jit_process_examine(process);
		return;
	}
	jit_file_inherit(&process->file, &parent->file);
	jit_code_add_all(&process->code, &parent->code);
}

void jit_process_exec(struct jit_process *process, const struct jit_event *event)
{
	jit_code_free(&process->code);
	process->has_lines = false;
	process->runtime = (struct runtime){};
	jit_file_exec(&process->file, event->time_ns);
	jit_process_examine(process);
}

void jit_process_free(struct jit_process *process)
{
	jit_file_close(&process->file);
	jit_code_free(&process->code);
}
