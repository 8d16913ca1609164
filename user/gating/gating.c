// SPDX-License-Identifier: GPL-2.0-only
#include "gating/gating.h"
#include "engine/event.h"
#include "gating/name.h"
#include "gating/requests.h"
#include "gating/timed_calls.h"
#include "gating/undecided.h"
#include "probe/file_watch.h"
#include "util/deadline.h"
#include "util/diag.h"

/* Places among the descriptors that gating_run() waits for. */
enum {
	NAME_FD,
	WALKER_FD,
	FILES_FD,
	CLIENT_FDS,
};

struct gating {
	const struct gating_options *options;
	const struct target *target;
	struct gating_client *client;
	struct gate_config config;
	struct image_set images;
	struct triggers triggers;
	struct probes *probes;
	struct timed_calls calls;
	/* NULL without predicates. */
	struct walker *walker;
	char *name;
	int listener;
	struct request_context requests;
	struct gate *gate;
	struct binding binding;
	struct overhead overhead;
	bool armed;
	uint64_t end_at;
};

static int plan_walks(struct gating *gating)
{
	const struct gating_options *options = gating->options;
	struct timed_calls *calls = gating->config.times_calls ? &gating->calls : NULL;

	if (!options->predicates.count)
		return 0;
	if (gating->client->purpose == FOR_ATTACHING && options->engine &&
	    !options->engine->is_program)
		return fail(
			"attach decides --under in a BPF filter, and has no use for the %s engine\n"
			"  leave out --engine",
			options->engine->name);
	if (!gating->config.triggered && (options->max_overhead || options->scope_all))
		diag_warn(
			"%s applies to triggers such as --in, and does nothing for --under\n  leave it out",
			options->scope_all ? "--scope" : "--max-overhead");
	if (calls &&
	    timed_calls_plan(calls, options, &gating->images, gating->target, gating->probes))
		return -1;
	gating->walker = walker_plan(&options->predicates, calls ? &calls->ranges : NULL,
				     &gating->images, gating->target);
	if (!gating->walker)
		return -1;
	return options->dry_run ? walker_make_tables(gating->walker) : 0;
}

struct gating *gating_plan(const struct gating_options *options, const struct target *target,
			   struct gating_client *client)
{
	struct gating *gating = xzalloc(sizeof(*gating));
	struct trigger_context context;

	*gating = (struct gating){
		.options = options,
		.target = target,
		.client = client,
		.config = {
			.triggered = options->spans.count || timed_calls_wanted(options),
			.times_calls = timed_calls_wanted(options),
			.scope_all = options->scope_all,
			.off = options->off,
			.running_target = client->purpose == FOR_ATTACHING || target->pids.count ||
					  target->tids.count,
			.selects_tasks = client->selects_tasks,
			.has_command = target->program && !target->system_wide,
			.timed = options->windows,
			.slower_than_ns = options->slower_than_ns,
			.typical = options->typical,
		},
		.probes = probes_new(),
		.name = options->name ? xstrdup(options->name) : NULL,
		.listener = -1,
		.end_at = NEVER,
	};
	context = (struct trigger_context){ &options->spans, &gating->config, target,
					    &gating->images, gating->probes };
	if (!triggers_plan(&gating->triggers, &context) && !plan_walks(gating))
		return gating;
	gating_free(gating);
	return NULL;
}

void gating_describe(const struct gating *gating, FILE *out)
{
	triggers_describe(&gating->triggers, out);
	probes_describe(gating->probes, out);
	if (gating->walker)
		walker_describe(gating->walker, out);
}

static int claim_name(struct gating *gating)
{
	gating->listener = gate_name_claim(&gating->name);
	gating->requests = (struct request_context){
		.name = gating->name,
		.output = gating->client->output,
		.scope_all = gating->options->scope_all,
		.binding = &gating->binding,
	};
	return gating->listener < 0 ? -1 : 0;
}

static int load(struct gating *gating)
{
	gating->gate = gate_open(&gating->config, gating->target);
	if (!gating->gate)
		return -1;
	if (gating->client->lists_events)
		event_prepare_listing(gating->gate);
	triggers_configure(&gating->triggers, gating->gate);
	if (gating->walker)
		walker_configure(gating->walker, gating->gate);
	if (gating->config.times_calls)
		timed_calls_configure(gating->gate);
	if (probes_configure(gating->probes, gating->gate) || gate_load(gating->gate))
		return -1;
	if (gating->walker && walker_start(gating->walker))
		return -1;
	return gating->client->purpose == FOR_RECORDING ? 0 : gating_load_tables(gating);
}

int gating_load_tables(struct gating *gating)
{
	return gating->walker ? walker_make_tables(gating->walker) : 0;
}

/* NULL for the cheapest. A running profiler's event gets one binding, which must be the filter. */
static const struct engine *wanted_engine(const struct gating *gating)
{
	if (gating->walker && gating->client->purpose == FOR_ATTACHING)
		return &bpf_engine;
	return gating->options->engine;
}

static struct target target_to_probe(const struct gating *gating)
{
	struct target probed = *gating->target;

	/* A running profiler may give a new thread its events later, so each must have the probes. */
	probed.follow_children |= gating->client->purpose == FOR_ATTACHING;
	return probed;
}

int gating_start(struct gating *gating)
{
	struct gating_client *client = gating->client;
	bool has_profiler = client->purpose != FOR_TRYING;
	struct target probed;

	if ((has_profiler && claim_name(gating)) || load(gating))
		return -1;
	if (has_profiler && binding_init(&gating->binding, gating->gate, wanted_engine(gating)))
		return -1;
	if (client->admit && client->admit(client, gating))
		return -1;
	if (gating->walker)
		walker_follow(gating->walker, gating->target);
	if (gating->config.times_calls && timed_calls_attach(gating->gate))
		return -1;
	probed = target_to_probe(gating);
	return triggers_attach(&gating->triggers, gating->gate)
		       ?: probes_attach(gating->probes, gating->gate, &probed);
}

int gating_probe_again(struct gating *gating)
{
	struct target probed = target_to_probe(gating);

	return probes_catch_up(gating->probes, gating->gate, &probed);
}

int gating_probe_more(struct gating *gating, const struct ints *pids)
{
	struct target probed = target_to_probe(gating);

	probed.pids = *pids;
	return probes_extend(gating->probes, gating->gate, &probed);
}

int gating_arm(struct gating *gating)
{
	if (gating->config.triggered &&
	    overhead_begin(&gating->overhead, gating->gate, &gating->binding, gating->probes,
			   gating->options->max_overhead))
		return -1;
	gate_arm(gating->gate, true);
	gating->armed = true;
	return 0;
}

int gating_name_fd(const struct gating *gating)
{
	return gating->listener;
}

static uint64_t next_deadline(struct gating *gating)
{
	/* From the first wait on, so that the rest of start-up takes nothing from it. */
	if (gating->armed && gating->options->duration_ns && gating->end_at == NEVER)
		gating->end_at = monotonic_ns() + gating->options->duration_ns;
	return MIN(gating->end_at, overhead_next_tick(&gating->overhead));
}

int gating_run(struct gating *gating)
{
	struct gating_client *client = gating->client;

	for (;;) {
		struct pollfd fds[CLIENT_FDS + MAX_CLIENT_FDS];
		uint64_t ours = next_deadline(gating), theirs;
		bool over;
		int outcome;

		for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
			fds[i] = (struct pollfd){ -1, POLLIN, 0 };
		fds[NAME_FD].fd = gating->listener;
		fds[FILES_FD].fd = file_watch_fd(probes_files(gating->probes));
		if (gating->walker) {
			uint64_t next_serving = walker_serve(gating->walker);

			ours = MIN(ours, next_serving);
			fds[WALKER_FD].fd = walker_request_fd(gating->walker);
		}
		theirs = client->watch(client, fds + CLIENT_FDS);
		poll(fds, ARRAY_SIZE(fds), ms_until(MIN(ours, theirs)));
		over = !ms_until(gating->end_at) || overhead_tick(&gating->overhead);
		if (fds[FILES_FD].revents) {
			file_watch_give_way(probes_files(gating->probes), gating->gate);
			over = true;
		}
		outcome = client->serve(client, fds + CLIENT_FDS, over || fds[NAME_FD].revents);
		if (over || outcome)
			return MIN(outcome, 0);
		if (fds[NAME_FD].revents)
			gate_name_serve(gating->listener, requests_answer, &gating->requests);
	}
}

void gating_stop(struct gating *gating)
{
	close_fd(&gating->listener);
	if (!gating->armed)
		return;
	gate_arm(gating->gate, false);
	gating->armed = false;
	if (gating->config.times_calls)
		timed_calls_flush(gating->gate);
	overhead_stop(&gating->overhead);
}

int gating_finish(struct gating *gating, struct account *account)
{
	const char *summary = gating->options->summary;

	gating_stop(gating);
	account->overhead = overhead_end(&gating->overhead, account->median_ns);
	if (gating->config.times_calls)
		timed_calls_add_to_account(account, gating->gate);
	if (gating->walker) {
		walker_conclude(gating->walker, &account->lines);
		undecided_add_to_account(account, gating->walker, &gating->options->predicates);
	}
	file_watch_warn_of_replaced(probes_files(gating->probes));
	account_close(account, &gating->binding, &gating->triggers, gating->probes);
	account_print(account);
	return summary ? account_write_summary(account, summary) : 0;
}

void gating_leave_probes_to_guardian(const struct gating *gating)
{
	probes_hand_to_guardian(gating->probes, gating->gate);
}

void gating_free(struct gating *gating)
{
	if (!gating)
		return;
	close_fd(&gating->listener);
	overhead_free(&gating->overhead);
	binding_free(&gating->binding);
	walker_free(gating->walker);
	gate_free(gating->gate);
	triggers_free(&gating->triggers);
	probes_free(gating->probes);
	timed_calls_free(&gating->calls);
	image_set_free(&gating->images);
	free(gating->name);
	free(gating);
}

struct gate *gating_gate(const struct gating *gating)
{
	return gating->gate;
}

struct binding *gating_binding(struct gating *gating)
{
	return &gating->binding;
}

const struct walker *gating_walker(const struct gating *gating)
{
	return gating->walker;
}

const char *gating_name(const struct gating *gating)
{
	return gating->name;
}
