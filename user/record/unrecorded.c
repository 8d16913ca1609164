// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "gate/tasks.h"
#include "record/unrecorded.h"
#include "util/diag.h"

static void warn_of_privileged_execs(const struct gate *gate, const struct target *target)
{
	uint64_t execs = gate_count(gate, COUNT_PRIVILEGED_EXECS);
	char *cause __free = xformat(
		"%" PRIu64 " exec%s of a setuid, setgid or unreadable file (%s%s)", execs,
		plural(execs), execs > 1 ? "the last was " : "", gate_privileged_program(gate));
	bool has_probes = gate_settings(gate)->has_probes;

	if (execs && !target->per_cpu)
		diag_warn("samples are missing: the kernel took the events away at %s\n"
			  "  --sampling per-cpu keeps them%s",
			  cause, has_probes ? "; with it, use --under in place of probes" : "");
	else if (execs && has_probes)
		diag_warn(
			"windows may be missing: the kernel may have taken the probes away at %s\n"
			"  use --under, or attach with -p after the exec",
			cause);
}

static void warn_of_descendants(struct gate *gate, const char *command)
{
	struct task_census census;

	if (!gate_births(gate) || gate_count_tasks(gate, &census) || !census.living)
		return;
	diag_warn(
		"the recording ended with %s, and its descendants run on unrecorded: %u thread%s\n"
		"  keep the program in the foreground, or attach to it with -p",
		command, census.living, plural(census.living));
}

void unrecorded_warn(const struct session *session)
{
	struct gate *gate = gating_gate(session->gating);

	if (session->target.system_wide)
		return;
	warn_of_privileged_execs(gate, &session->target);
	if (session->target.program && session->ended_with_command)
		warn_of_descendants(gate, session->command.name);
}
