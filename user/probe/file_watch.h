/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel keeps a probe by inode and offset. If the file is written, the next process to map it
 * gets breakpoints amid other instructions. So a watcher holds a lease on each probed file, which
 * makes a writer's open() wait, and takes all probes away before it lets the writer go on.
 */
#ifndef PERFGATE_PROBE_FILE_WATCH_H
#define PERFGATE_PROBE_FILE_WATCH_H

#include "elf/image.h"
#include "gate/gate.h"
#include "util/helper.h"

struct watched_file {
	const struct image *image;
	/* A span names something in it. */
	bool is_named;
	/* At the start: it had a name, and that name led to it from here. */
	bool was_linked, was_at_path;
};

/* A zeroed one watches nothing. */
struct file_watch {
	struct watched_file *items;
	size_t count;
	struct helper watcher;
	/*
	 * A pair of sockets, in which the only references to the probes lie unread: the events on
	 * single threads in one, and the rest in the other.
	 */
	int thread_store, store;
};

void file_watch_add(struct file_watch *watch, const struct image *image, bool is_named);
/* These two have told the user why they fail. Start before any probe is in. */
int file_watch_start(struct file_watch *watch, struct gate *gate);
/* Take over the descriptors that @gate has been given since it held @count. Empties @thread_events. */
int file_watch_take(struct file_watch *watch, struct gate *gate, size_t count,
		    struct ints *thread_events);
/* Close those that were taken as @thread_events. */
void file_watch_drop_thread_events(const struct file_watch *watch);

/* Readable once the probes are about to go; or -1. */
int file_watch_fd(const struct file_watch *watch);
/* Then call this, which turns the switch off, since no window could close, and warns. */
void file_watch_give_way(struct file_watch *watch, struct gate *gate);
void file_watch_warn_of_replaced(const struct file_watch *watch);
void file_watch_free(struct file_watch *watch);

#endif
