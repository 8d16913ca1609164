// SPDX-License-Identifier: GPL-2.0-only
#include "gating/gating.h"
#include "engine/event.h"
#include "gating/name.h"
#include "gating/requests.h"
#include "util/deadline.h"

struct gating {
	const struct gating_options *options;
	const struct target *target;
	struct gating_client *client;
	struct gate_config config;
	struct image_set images;
	struct triggers triggers;
	struct probes *probes;
	char *name;
	int listener;
	struct request_context requests;
	struct gate *gate;
	struct binding binding;
	struct overhead overhead;
	bool armed;
	uint64_t end_at;
};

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
			.triggered = options->spans.count,
			.scope_all = options->scope_all,
			.off = options->off,
			.running_target = client->purpose == FOR_ATTACHING || target->pids.count ||
					  target->tids.count,
			.timed = options->windows,
			.slower_than_ns = options->slower_than_ns,
		},
		.probes = probes_new(),
		.name = options->name ? xstrdup(options->name) : NULL,
		.listener = -1,
		.end_at = NEVER,
	};
	context = (struct trigger_context){ &options->spans, &gating->config, target,
					    &gating->images, gating->probes };
	if (!triggers_plan(&gating->triggers, &context))
		return gating;
	gating_free(gating);
	return NULL;
}

void gating_describe(const struct gating *gating, FILE *out)
{
	triggers_describe(&gating->triggers, out);
	probes_describe(gating->probes, out);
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
	return probes_configure(gating->probes, gating->gate) ?: gate_load(gating->gate);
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
	if (has_profiler && binding_init(&gating->binding, gating->gate, gating->options->engine))
		return -1;
	if (client->admit && client->admit(client, gating))
		return -1;
	probed = target_to_probe(gating);
	return triggers_attach(&gating->triggers, gating->gate)
		       ?: probes_attach(gating->probes, gating->gate, &probed);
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
	    overhead_begin(&gating->overhead, gating->gate, probes_hit_costs(gating->probes),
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
		struct pollfd fds[1 + MAX_CLIENT_FDS] = { { gating->listener, POLLIN, 0 } };
		uint64_t ours = next_deadline(gating), theirs;
		bool over;
		int outcome;

		for (size_t i = 1; i < ARRAY_SIZE(fds); i++)
			fds[i].fd = -1;
		theirs = client->watch(client, fds + 1);
		poll(fds, ARRAY_SIZE(fds), ms_until(MIN(ours, theirs)));
		over = !ms_until(gating->end_at) || overhead_tick(&gating->overhead);
		outcome = client->serve(client, fds + 1, over || fds[0].revents);
		if (over || outcome)
			return MIN(outcome, 0);
		if (fds[0].revents)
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
	overhead_stop(&gating->overhead);
}

int gating_finish(struct gating *gating, struct account *account)
{
	const char *summary = gating->options->summary;

	gating_stop(gating);
	account->overhead = overhead_end(&gating->overhead, account->median_ns);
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
	gate_free(gating->gate);
	triggers_free(&gating->triggers);
	probes_free(gating->probes);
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

const char *gating_name(const struct gating *gating)
{
	return gating->name;
}
