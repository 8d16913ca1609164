// SPDX-License-Identifier: GPL-2.0-only
/* The file that --slower-than leaves of a server with a few slow commands, beside plain perf's. */
#include <time.h>
#include <unistd.h>

#include "rows.h"

#define RUNS 3
#define BATCHES 50
#define GETS 1000
#define SLEEP_EVERY 10
#define SLOW_CALLS (BATCHES + BATCHES / SLEEP_EVERY)
#define CLIENT "redis-cli -s socket"
#define SAMPLING "-F 997 " DWARF

struct child *start_redis(void)
{
	struct child *server = spawn(
		"./redis-server --port 0 --unixsocket socket --logfile log --enable-debug-command yes");

	while (access("socket", F_OK)) {
		expect(!process_has_ended(server->pid), "redis-server to start");
		usleep(10000);
	}
	finish(spawn(CLIENT " DEBUG POPULATE 100000"));
	return server;
}

void stop_redis(struct child *server)
{
	finish(spawn(CLIENT " SHUTDOWN NOSAVE"));
	finish(server);
}

static double cpu_ns_of(pid_t pid)
{
	struct timespec time = {};
	clockid_t clock;

	expect(!clock_getcpuclockid(pid, &clock) && !clock_gettime(clock, &time), "a CPU clock");
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

double time_gets(const char *recorder, pid_t server, long gets)
{
	struct child *recording =
		recorder ? start("%s -p %d " UNTIL_FINISHED, recorder, server) : NULL;
	double before = cpu_ns_of(server), each;
	struct child *client =
		spawn("redis-benchmark -s socket -t get -P 64 -c 4 -n %ld --csv", gets);

	while (next_line(client))
		;
	finish(client);
	each = (cpu_ns_of(server) - before) / (double)gets;
	if (recording)
		finish(recording);
	remove_recording();
	return each;
}

/* One request at a time, as most clients send them. */
static void write_requests(void)
{
	FILE *file __fclose = fopen("requests", "w");

	expect(file, "to write the requests");
	fputs("exec " CLIENT " >/dev/null <<END\n", file);
	for (int batch = 1; batch <= BATCHES; batch++) {
		for (int key = 1; key <= GETS; key++)
			fprintf(file, "GET key:%d\n", key);
		fputs("KEYS *\n", file);
		if (batch % SLEEP_EVERY == 0)
			fputs("DEBUG SLEEP 0.02\n", file);
	}
	fputs("END\n", file);
}

static void measure(const char *recorder, pid_t server, struct figure *mb)
{
	struct child *recording = start("%s " SAMPLING " -p %d " UNTIL_FINISHED, recorder, server);

	finish(spawn("sh requests"));
	finish(recording);
	figure_add(mb, file_mb("perf.data"));
}

void bench_redis(void)
{
	struct figure plain = {}, gated = {}, share = {};
	struct child *server = start_redis();

	write_requests();
	for (int run = 0; run < RUNS; run++) {
		measure(PERF, server->pid, &plain);
		figure_add(&share, share_under("keysCommand", "debugCommand"));
		measure(PERFGATE " --in call --slower-than 5ms", server->pid, &gated);
		/* redis-cli begins with a COMMAND. */
		expect_windows(BATCHES * GETS + SLOW_CALLS + 1);
		expect(account("windows", "kept") >= SLOW_CALLS, "every slow command to be kept");
	}
	stop_redis(server);

	table("redis: 50,000 GETs, 50 KEYS and 5 sleeps",
	      "Recorder | File, MB | perf record's, MB | Ratio | Slow calls' share of perf's samples");
	cell("`--slower-than 5ms`");
	cell_figure(&gated);
	cell_figure(&plain);
	cell_ratio(&gated, &plain);
	cell_figure(&share);
	no_goal();
}
