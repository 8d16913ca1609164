// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "doctor/doctor.h"
#include "doctor/trials.h"
#include "util/diag.h"

#define NEEDS_UPROBES "root, and a kernel with CONFIG_UPROBE_EVENTS"
#define NEEDS_NO_MORE "only the gate"

/* Each needs the gate. */
static const struct check {
	const char *group, *key, *label;
	/* What to say if it cannot be tried. */
	const char *needs;
	/* One of these two. */
	const struct engine *engine;
	int (*trial)(void);
} checks[] = {
	{ "basics", "confined_probes", "probes in the target only", "Linux 6.12 or later", NULL,
	  trial_confined_probes },
	{ "engines", "patch", "patch", "a kernel with perfgate's series", &patch_engine, NULL },
	{ "engines", "module", "module", "perfgate.ko (modprobe perfgate)", &module_engine, NULL },
	{ "engines", "bpf", "bpf", NEEDS_NO_MORE, &bpf_engine, NULL },
	{ "triggers", "function", "FUNC, FILE:FUNC", NEEDS_UPROBES, NULL, trial_function },
	{ "triggers", "usdt", "usdt:PROVIDER:NAME", NEEDS_UPROBES, NULL, trial_usdt },
	{ "triggers", "syscall", "syscall:NAME", NEEDS_NO_MORE, NULL, trial_syscall },
	{ "triggers", "kernel_fentry", "kernel:FUNC by fentry",
	  "a kernel with CONFIG_FUNCTION_TRACER", NULL, trial_fentry },
	{ "triggers", "kernel_kprobe", "kernel:FUNC by kprobe",
	  "root, and a kernel with CONFIG_KPROBE_EVENTS", NULL, trial_kprobe },
	{ "triggers", "tracepoint", "tracepoint:SYSTEM:NAME", NEEDS_NO_MORE, NULL,
	  trial_tracepoint },
	{ "triggers", "app", "--app", NEEDS_UPROBES, NULL, trial_app },
	{ "triggers", "bpf", "--bpf", NEEDS_NO_MORE, NULL, trial_bpf },
};

/* @text with its lines joined, to be freed. */
static char *one_line(const char *text, size_t length)
{
	char *line = xstrndup(text, length), *to = line;

	for (const char *from = line; *from; from++) {
		if (*from != '\n') {
			*to++ = *from;
			continue;
		}
		from += strspn(from + 1, " ");
		*to++ = ' ';
	}
	*to = '\0';
	return line;
}

/* The last thing that a failed trial @said is its cause, then an indented way out. */
static bool conclude(struct diagnosis *diagnosis, struct finding finding, int error,
		     struct strings *said)
{
	finding.tried = true;
	finding.available = !error;
	if (error) {
		const char *message = said->count ? said->items[said->count - 1] : "";
		const char *way_out = strstr(message, "\n  ") ?: strchr(message, '\0');

		finding.reason = one_line(message, way_out - message);
		way_out += strspn(way_out, "\n ");
		finding.remedy = one_line(way_out, strlen(way_out));
	}
	strings_free(said);
	list_add(diagnosis, finding);
	return finding.available;
}

static struct finding basic(const char *key, const char *label)
{
	return (struct finding){ .group = "basics", .key = key, .label = label };
}

static void run_check(struct diagnosis *diagnosis, const struct check *check, struct gate *gate,
		      struct strings *said)
{
	struct finding finding = { .group = check->group,
				   .key = check->key,
				   .label = check->label };
	int error;

	if (!gate) {
		finding.reason = xstrdup("the gate does not load");
		finding.remedy = xformat("it needs %s", check->needs);
		list_add(diagnosis, finding);
		return;
	}
	error = check->engine ? trial_engine(gate, check->engine) : check->trial();
	if (conclude(diagnosis, finding, error, said) && check->engine && !diagnosis->engine)
		diagnosis->engine = check->engine->name;
}

void doctor_examine(struct diagnosis *diagnosis)
{
	struct strings said = {};
	struct gate *gate;
	bool has_perf;

	diag_divert(&said);
	gate = trial_gate();
	conclude(diagnosis, basic("gate", "the gate"), !gate, &said);
	has_perf = conclude(diagnosis, basic("perf", "perf"), trial_perf(gate), &said);
	conclude(diagnosis, basic("hardware_pmu", "hardware PMU"), trial_hardware_pmu(), &said);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		run_check(diagnosis, &checks[i], gate, &said);
	diagnosis->can_record = has_perf && diagnosis->engine;
	gate_free(gate);
	diag_divert(NULL);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->count; i++) {
		free(diagnosis->items[i].reason);
		free(diagnosis->items[i].remedy);
	}
	free(diagnosis->items);
}
