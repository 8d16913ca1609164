// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "gating/undecided.h"
#include "util/diag.h"

#define WARN_ABOVE_PERCENT 1
#define MAX_FILES_SHOWN 5

static const struct reason {
	/* In the summary; in the account; and what to do about it. */
	const char *key, *cause, *way_out;
} reasons[NR_WALK_OUTCOMES] = {
	[WALK_TABLE_PENDING] = { "table_pending", "in a file whose table was still being loaded",
				 "attach with -p once the program has loaded its files, or name the file, as in --under FILE:FUNC" },
	[WALK_NO_TABLE] = { "no_table", "in a file that perfgate could not read",
			    "run perfgate as root, in the pid namespace of the target or above it" },
	[WALK_NO_UNWIND_DATA] = { "no_unwind_data", "in code with no unwind data",
				  "build it with -fasynchronous-unwind-tables, or use --in" },
	[WALK_GENERATED_CODE] = { "generated_code", "in code that was generated at run time",
				  "for Python and node, add a jit:NAME; otherwise use --in" },
	[WALK_UNLISTED_JIT_CODE] = { "unlisted_jit_code",
				     "in generated code that the perf map did not list",
				     "new code is listed a moment late, so record for longer, or check /tmp/perf-PID.map" },
	[WALK_UNSUPPORTED_RULE] = { "unsupported_rule",
				    "in code whose unwind rule cannot be followed", "use --in" },
	[WALK_UNREADABLE_STACK] = { "unreadable_stack", "on a stack that was not in memory",
				    "turn off swap or NUMA balancing, or use --in" },
	[WALK_BAD_ADDRESS] = { "bad_address", "at a return address that is in no code",
			       "the unwind data may be wrong; use --in" },
	[WALK_TOO_DEEP] = { "too_deep", "deeper than 1024 frames, or 127 in the kernel",
			    "name a function nearer to the samples, or use --in" },
	[WALK_32_BIT] = { "32_bit", "in 32-bit code", "record only 64-bit programs" },
	[WALK_NO_KERNEL_STACK] = { "no_kernel_stack", "with no kernel stack",
				   "leave out --user-callchains" },
	[WALK_IN_PROBE] = { "in_probe", "in the trap of a probe",
			    "stop the other tracer, or probe less" },
};

static void list_late_files(struct account *account, const struct strings *files)
{
	struct strings shown __cleanup(strings_free) = {};
	char *list __free = NULL;

	for (size_t i = 0; i < MIN(files->count, MAX_FILES_SHOWN); i++)
		strings_add(&shown, basename(files->items[i]));
	if (files->count > shown.count)
		strings_take(&shown, xformat("%zu more", files->count - shown.count));
	list = strings_join(&shown, ", ", " and ");
	if (files->count)
		strings_take(&account->lines,
			     xformat("tables loaded during the recording: %s", list));
}

static void explain_emptiness(struct account *account, const struct predicates *predicates,
			      uint64_t walks, uint64_t undecided)
{
	char *typed __free = predicates_as_typed(predicates);
	const char *cause =
		"the function may not have run, or too briefly: raise the rate (-F), or count its calls with --in";

	for (size_t i = 0; i < predicates->count; i++)
		if (predicates->items[i].kind == CODE_KERNEL ||
		    predicates->items[i].kind == CODE_SYSCALL)
			cause = "the event must sample the kernel, so leave out :u; or the code ran too briefly, so raise the rate (-F)";
	if (undecided > walks / 2)
		cause = "most of their stacks could not be walked";
	if (!account->why_empty)
		account->why_empty =
			xformat("%s kept none of %" PRIu64 " samples\n  %s", typed, walks, cause);
}

void undecided_add_to_account(struct account *account, const struct walker *walker,
			      const struct predicates *predicates)
{
	const char *fate = predicates->keep_undecided ? "kept" : "dropped";
	struct strings parts __cleanup(strings_free) = {};
	uint64_t outcomes[NR_WALK_OUTCOMES], undecided = 0, walks, expected;
	size_t commonest = FIRST_UNDECIDED;
	json_t *by_reason = json_object();
	char *list __free = NULL;

	walker_count(walker, outcomes);
	/* A thread that is preempted in the probe that times its calls has yet to begin one. */
	expected = account->times_calls ? outcomes[WALK_IN_PROBE] : 0;
	for (size_t i = FIRST_UNDECIDED; i < NR_WALK_OUTCOMES; i++) {
		undecided += outcomes[i];
		json_object_set_new(by_reason, reasons[i].key,
				    json_integer((json_int_t)outcomes[i]));
		if (outcomes[i])
			strings_take(&parts,
				     xformat("%" PRIu64 " %s", outcomes[i], reasons[i].cause));
		if (outcomes[i] > outcomes[commonest] && !(expected && i == WALK_IN_PROBE))
			commonest = i;
	}
	walks = outcomes[WALK_KEPT] + outcomes[WALK_DROPPED] + undecided;
	list = strings_join(&parts, "; ", "; ");
	strings_take(&account->lines,
		     xformat("stacks: %" PRIu64 " walked, %" PRIu64 " undecided%s%s%s%s", walks,
			     undecided, undecided ? " and " : "", undecided ? fate : "",
			     undecided ? ": " : "", list));
	account_add_details(account,
			    json_pack("{s:{s:I, s:I}, s:o}", "samples", "walked", (json_int_t)walks,
				      "undecided", (json_int_t)undecided, "undecided", by_reason));
	if (outcomes[WALK_TABLE_PENDING])
		list_late_files(account, walker_late_files(walker));
	if (walks && !outcomes[WALK_KEPT] && !(undecided && predicates->keep_undecided))
		explain_emptiness(account, predicates, walks, undecided);
	if ((undecided - expected) * 100 > walks * WARN_ABOVE_PERCENT)
		diag_warn("%s: %.1f%% of the stacks could not be walked, most often %s\n  %s%s",
			  predicates->keep_undecided
				  ? "the profile may include samples from outside"
				  : "samples may be missing",
			  100.0 * (double)undecided / (double)walks, reasons[commonest].cause,
			  reasons[commonest].way_out,
			  predicates->keep_undecided ? "" : "; --keep-undecided keeps them");
}
