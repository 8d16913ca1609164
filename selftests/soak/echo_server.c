// SPDX-License-Identifier: GPL-2.0-only
/*
 * A forking, threaded server that checks its own I/O. Any signal, interrupted or short call, wrong
 * byte or dead worker is an error. It serves until its input ends, and then prints its counts.
 */
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than a socket holds, so that each write blocks half-way, where a stop would cut it short. */
#define MESSAGE_SIZE (512 << 10)
#define WORKERS 2
#define REQUESTS_PER_WORKER 2
#define PAUSE_MS 200
#define SPAWN_EVERY 8

struct counts {
	atomic_long requests, errors;
};

static struct counts *counts;

static void check(bool holds, const char *what)
{
	if (holds)
		return;
	counts->errors++;
	warn("%s", what);
}

static void count_signal(int signo __attribute__((unused)))
{
	counts->errors++;
}

static void *echo(void *socket)
{
	static char message[MESSAGE_SIZE];
	int fd = *(int *)socket, poller = epoll_create1(0);
	struct epoll_event event = { .events = EPOLLIN };

	check(!epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) &&
		      epoll_wait(poller, &event, 1, -1) == 1,
	      "epoll_wait");
	check(recv(fd, message, MESSAGE_SIZE, MSG_WAITALL) == MESSAGE_SIZE, "the thread's read");
	check(write(fd, message, MESSAGE_SIZE) == MESSAGE_SIZE, "the thread's write");
	close(poller);
	return NULL;
}

static __attribute__((noinline)) void handle_request(void)
{
	static char sent[MESSAGE_SIZE], received[MESSAGE_SIZE];
	pthread_t thread;
	int ends[2];

	memset(sent, (int)counts->requests, sizeof(sent));
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || pthread_create(&thread, NULL, echo, ends))
		err(1, "cannot start a request");
	check(write(ends[1], sent, MESSAGE_SIZE) == MESSAGE_SIZE, "write");
	check(recv(ends[1], received, MESSAGE_SIZE, MSG_WAITALL) == MESSAGE_SIZE, "read");
	check(!memcmp(sent, received, MESSAGE_SIZE), "the echo");
	pthread_join(thread, NULL);
	close(ends[0]);
	close(ends[1]);
	counts->requests++;
}

static void work(bool spawns)
{
	struct epoll_event unused;
	int status;
	pid_t pid;

	for (int i = 0; i < REQUESTS_PER_WORKER; i++)
		handle_request();
	/* That is a vfork. */
	if (spawns)
		check(!posix_spawn(&pid, "/bin/true", NULL, NULL, (char *[]){ "true", NULL },
				   environ) &&
			      waitpid(pid, &status, 0) == pid && !status,
		      "posix_spawn");
	check(!epoll_wait(epoll_create1(0), &unused, 1, PAUSE_MS), "the pause");
	_exit(0);
}

static void reap_worker(void)
{
	int status;

	check(wait(&status) > 0 && !status, "a worker's end");
}

int main(void)
{
	int running = 0;

	counts = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (counts == MAP_FAILED)
		err(1, "mmap");
	for (int signo = 1; signo < SIGRTMIN; signo++)
		if (signo != SIGCHLD && signo != SIGTERM && signo != SIGTRAP && signo != SIGSEGV)
			sigaction(signo, &(struct sigaction){ .sa_handler = count_signal }, NULL);
	for (long born = 0; !poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0); born++) {
		pid_t pid = fork();

		if (pid < 0)
			err(1, "fork");
		if (!pid)
			work(born % SPAWN_EVERY == 0);
		if (++running == WORKERS) {
			reap_worker();
			running--;
		}
	}
	while (running--)
		reap_worker();
	printf("%ld requests, %ld errors\n", counts->requests, counts->errors);
	return counts->errors || !counts->requests;
}
