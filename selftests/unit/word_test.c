// SPDX-License-Identifier: GPL-2.0-only
/* Threads open and close windows and die while the switch is flipped. A model says what must result. */
#include <bpf/bpf.h>
#include <libgen.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "include/perfgate.h"
#include "gate/tasks.h"
#include "gating/gating.h"
#include "gating/requests.h"
#include "tap.h"
#include "util/process.h"

#define THREADS 16
#define ROUNDS 25
#define STEPS 2000
#define FLIPS 4
#define SYS_DISABLE 1000
#define SYS_ENABLE 1001

struct player {
	pthread_t thread;
	pid_t tid;
	unsigned int seed;
	bool alive, open;
	struct window_counts windows;
};

static struct player players[THREADS];
static pthread_barrier_t barrier;
static struct request_context context;
static bool direct, on, last_round;

static void step(struct player *player, bool open)
{
	/* Threads share the application's count, so each keeps its own calls in balance. */
	if (!direct)
		syscall(open ? SYS_ENABLE : SYS_DISABLE);
	else if (open != player->open)
		perfgate__step(open);
	player->windows.opened += open && !player->open;
	player->windows.closed += !open && player->open;
	player->open = open;
}

static void *play(void *argument)
{
	struct player *player = argument;

	player->tid = gettid();
	for (;;) {
		pthread_barrier_wait(&barrier);
		for (int i = 0; i < STEPS; i++)
			step(player, rand_r(&player->seed) % 2);
		player->alive = !last_round && rand_r(&player->seed) % 4;
		if (!player->alive)
			break;
		pthread_barrier_wait(&barrier);
	}
	if (!direct) {
		player->windows.abandoned += player->open;
		player->open = false;
	}
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void flip_and_reset(void)
{
	static const char *const requests[] = { "off", "on", "reset" };

	for (int i = 0; i < FLIPS; i++) {
		uint32_t choice = seeded_random() % ARRAY_SIZE(requests);
		json_auto_t *answer = requests_answer(requests[choice], &context);

		CHECK(answer);
		on = choice == 2 ? on : choice;
	}
}

static void check_against_model(struct gate *gate)
{
	struct window_counts want = {}, got;
	int value = 1 + (on ? 0 : SHUT_BIAS);
	struct gate_word word;

	for (struct player *player = players; player < players + THREADS; player++) {
		if (!player->alive)
			pthread_join(player->thread, NULL);
		/* A thread can be joined before the kernel has run its exit tracepoint. */
		while (!player->alive && !process_has_ended(player->tid))
			sched_yield();
		value -= player->open;
		want.opened += player->windows.opened;
		want.closed += player->windows.closed;
		want.abandoned += player->windows.abandoned;
	}
	got = gate_windows(gate);
	CHECK(!bpf_map_lookup_elem(gate_word_map(gate), &(__u32){ 0 }, &word));
	CHECK(word.value == value);
	CHECK(direct ? got.opened && got.opened <= want.opened : !memcmp(&got, &want, sizeof(got)));
}

static void play_rounds(struct gate *gate)
{
	memset(players, 0, sizeof(players));
	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	on = true;
	for (int round = 0; round < ROUNDS; round++) {
		last_round = round == ROUNDS - 1;
		for (struct player *player = players; player < players + THREADS; player++) {
			if (player->alive)
				continue;
			player->seed = seeded_random();
			pthread_create(&player->thread, NULL, play, player);
		}
		pthread_barrier_wait(&barrier);
		flip_and_reset();
		pthread_barrier_wait(&barrier);
		check_against_model(gate);
	}
	pthread_barrier_destroy(&barrier);
}

static int admit_self(struct gating_client *client, struct gating *gating)
{
	return gate_set_role(gating_gate(gating), getpid(), ROLE_RECORDED);
}

static void play_under(const struct trigger_kind *kind, const char *value)
{
	const struct target target = { .program = "/bin/true", .follow_children = true };
	struct gating_client client = { .purpose = FOR_RECORDING, .admit = admit_self };
	struct gating_options options = { .scope_all = true };
	struct gating *gating;

	CHECK(!spans_add_option(&options.spans, kind, value));
	gating = gating_plan(&options, &target, &client);
	if (CHECK(gating && !gating_start(gating) && !gating_arm(gating))) {
		struct gate *gate = gating_gate(gating);

		context = (struct request_context){ .name = "word",
						    .output = "",
						    .binding = gating_binding(gating) };
		direct = gate_settings(gate)->app_direct;
		CHECK(direct == (kind == &app_trigger));
		perfgate__word =
			mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, gate_word_map(gate), 0);
		play_rounds(gate);
		munmap(perfgate__word, 1);
	}
	gating_free(gating);
	spans_free(&options.spans);
}

static void bpf_toggles_lose_no_update(void)
{
	char *self __free = realpath("/proc/self/exe", NULL);
	char *object __free = xformat("%s/../targets/obedient.bpf.o", dirname(self));

	play_under(&program_trigger, object);
}

static void the_application_loses_no_update(void)
{
	play_under(&app_trigger, NULL);
}

int main(void)
{
	if (geteuid()) {
		puts("ok 1 word # SKIP needs root\n1..1");
		return 0;
	}
	RUN(bpf_toggles_lose_no_update);
	RUN(the_application_loses_no_update);
	return tap_done();
}
