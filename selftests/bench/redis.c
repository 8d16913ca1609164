// SPDX-License-Identifier: GPL-2.0-only
/* The file that --slower-than leaves of a server with a few slow commands, beside plain perf's. */
#include <unistd.h>

#include "rows.h"

#define RUNS 3
#define BATCHES 50
#define GETS 1000
#define SLEEP_EVERY 10
#define SLOW_CALLS (BATCHES + BATCHES / SLEEP_EVERY)
#define CLIENT "redis-cli -s socket"
#define SAMPLING "-F 997 " DWARF

static struct child *start_server(void)
{
	struct child *server = spawn(
		"./redis-server --port 0 --unixsocket socket --logfile log --enable-debug-command yes");

	while (access("socket", F_OK)) {
		expect(!process_has_ended(server->pid), "redis-server to start");
		usleep(10000);
	}
	finish(spawn(CLIENT " DEBUG POPULATE 200000"));
	return server;
}

static void measure(const char *recorder, pid_t server, struct figure *mb)
{
	struct child *recording = start("%s " SAMPLING " -p %d " UNTIL_FINISHED, recorder, server);
	struct child *client = spawn(CLIENT " --pipe");

	for (int batch = 1; batch <= BATCHES; batch++) {
		for (int key = 1; key <= GETS; key++)
			fprintf(client->in, "GET key:%d\r\n", key);
		fputs("KEYS *\r\n", client->in);
		if (batch % SLEEP_EVERY == 0)
			fputs("DEBUG SLEEP 0.02\r\n", client->in);
	}
	finish(client);
	finish(recording);
	figure_add(mb, file_mb("perf.data"));
}

void bench_redis(void)
{
	struct figure plain = {}, gated = {}, share = {};
	struct child *server = start_server();

	for (int run = 0; run < RUNS; run++) {
		measure(PERF, server->pid, &plain);
		figure_add(&share, share_under("keysCommand", "debugCommand"));
		measure(PERFGATE " --in call --slower-than 5ms", server->pid, &gated);
		/* redis-cli ends with an ECHO. */
		expect_windows(BATCHES * GETS + SLOW_CALLS + 1);
		expect(account("windows", "kept") >= SLOW_CALLS, "every slow command to be kept");
	}
	finish(spawn(CLIENT " SHUTDOWN NOSAVE"));
	finish(server);

	table("redis: 50,000 GETs, 50 KEYS and 5 sleeps",
	      "Recorder | File, MB | perf record's, MB | Ratio | Slow calls' share of perf's samples");
	cell("`--slower-than 5ms`");
	cell_figure(&gated);
	cell_figure(&plain);
	cell_ratio(&gated, &plain);
	cell_figure(&share);
	no_goal();
}
