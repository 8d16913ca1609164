// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "doctor/doctor.h"
#include "doctor/trials.h"
#include "util/diag.h"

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

/* A failed trial's last message in @said gives the cause, and then an indented way out. */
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

/* Returns whether there is a gate, without which @finding cannot be tried. */
static bool can_try(struct diagnosis *diagnosis, struct finding finding, const struct gate *gate,
		    const char *needs)
{
	if (gate)
		return true;
	finding.reason = xstrdup("the gate does not load");
	finding.remedy = xformat("it needs %s", needs);
	list_add(diagnosis, finding);
	return false;
}

static void examine_engines(struct diagnosis *diagnosis, struct gate *gate, struct strings *said)
{
	const struct engine *cheapest = NULL;

	for (size_t i = 0; i < nr_engines; i++) {
		const struct engine *engine = engines[i];
		struct finding finding = { "engines", engine->name, .label = engine->name };

		if (can_try(diagnosis, finding, gate, engine->needs) &&
		    conclude(diagnosis, finding, trial_engine(gate, engine), said) &&
		    (!cheapest || engine->cost < cheapest->cost))
			cheapest = engine;
	}
	diagnosis->engine = cheapest ? cheapest->name : NULL;
}

static void examine_kind(struct diagnosis *diagnosis, const struct trigger_kind *kind,
			 const struct gate *gate, struct strings *said)
{
	for (size_t i = 0; i < kind->nr_trials; i++) {
		const struct trigger_trial *trial = &kind->trials[i];
		struct finding finding = { "triggers", trial->key, .label = trial->label };

		if (can_try(diagnosis, finding, gate, trial->needs))
			conclude(diagnosis, finding, trial_trigger(trial), said);
	}
}

void doctor_examine(struct diagnosis *diagnosis)
{
	const struct finding confined = basic("confined_probes", "probes in the target only");
	const struct finding under = { "predicates", "under", .label = "--under FUNC" };
	struct gating_client client = { .purpose = FOR_TRYING };
	const struct gating_options bare = {};
	const struct target nobody = {};
	struct gating *gating = gating_plan(&bare, &nobody, &client);
	struct strings said = {};
	struct gate *gate;
	bool has_perf;

	diag_divert(&said);
	gate = gating_start(gating) ? NULL : gating_gate(gating);
	conclude(diagnosis, basic("gate", "the gate"), !gate, &said);
	has_perf = conclude(diagnosis, basic("perf", "perf"), trial_perf(gate), &said);
	conclude(diagnosis, basic("hardware_pmu", "hardware PMU"), trial_hardware_pmu(), &said);
	if (can_try(diagnosis, confined, gate, "Linux 6.12 or later"))
		conclude(diagnosis, confined, trial_confined_probes(), &said);
	examine_engines(diagnosis, gate, &said);
	for (size_t i = 0; i < nr_trigger_kinds; i++)
		examine_kind(diagnosis, trigger_kinds[i], gate, &said);
	if (can_try(diagnosis, under, gate, "only the gate"))
		conclude(diagnosis, under, trial_walk(), &said);
	diagnosis->can_record = has_perf && diagnosis->engine;
	gating_free(gating);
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
