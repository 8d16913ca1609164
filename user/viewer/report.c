// SPDX-License-Identifier: GPL-2.0-only
/* perfgate report: one HTML page that holds a recording's stacks, by window or by time. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/ownership.h"
#include "perfdata/windows_format.h"
#include "util/diag.h"
#include "util/text.h"
#include "viewer/alike.h"
#include "viewer/ask_perf.h"
#include "viewer/bins.h"
#include "viewer/notes.h"
#include "viewer/shown.h"
#include "viewer/summary.h"

struct report {
	const struct view *view;
	struct profile profile;
	/* Only if the profile keeps its samples, which are then shown over time. */
	struct bins bins;
	/* That of the recording to compare with, or NULL. */
	struct report *before;
};

/* The text of each page before and after its data, ending in a zero. */
static const unsigned char page_head[] = {
#include "page_head.h"
};

static const unsigned char page_tail[] = {
#include "page_tail.h"
};

static const unsigned char timeline_head[] = {
#include "timeline_head.h"
};

static const unsigned char timeline_tail[] = {
#include "timeline_tail.h"
};

/* With no '<' in it, nothing in the data can end the element that holds it. */
static int write_escaped(const char *text, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '<')
			fputs("\\u003c", out);
		else
			putc_unlocked(text[i], out);
	}
	return 0;
}

/* Takes ownership of @value. */
static void write_value(FILE *out, const char *before, json_t *value)
{
	fputs(before, out);
	json_dump_callback(value, write_escaped, out, JSON_COMPACT | JSON_ENCODE_ANY);
	json_decref(value);
}

static json_t *frame_to_json(const struct key *key)
{
	return text_to_json(key->bytes);
}

static json_t *node_to_json(const struct key *key)
{
	const struct profile_node *node = key->bytes;

	return json_pack("[ii]", node->parent, node->frame);
}

static json_t *cell_to_json(const struct key *key)
{
	const struct profile_cell *cell = key->bytes;

	return json_pack("[iiiI]", cell->group, cell->event, cell->node, (json_int_t)key->value);
}

/* The squares are left out where they follow from samples of equal weight. */
static void write_cells(FILE *out, const struct profile *profile)
{
	fputs(",\n\"cells\":[", out);
	for (size_t i = 0; i < profile->cells.count; i++) {
		const struct profile_spread *spread = &profile->spreads.items[i];
		const struct key *key = &profile->cells.items[i];
		const struct profile_cell *cell = key->bytes;
		double weight = (double)key->value;

		fprintf(out, "%s[%d,%d,%d,%" PRIu64 ",%" PRIu64, i ? "," : "", cell->group,
			cell->event, cell->node, key->value, spread->samples);
		if (spread->squares != weight * weight / (double)spread->samples)
			fprintf(out, ",%.0f", spread->squares);
		fputc(']', out);
	}
	fputc(']', out);
}

static void write_table(FILE *out, const char *name, const struct keys *keys,
			json_t *(*to_json)(const struct key *key))
{
	fprintf(out, ",\n\"%s\":[", name);
	for (size_t i = 0; i < keys->count; i++)
		write_value(out, i ? "," : "", to_json(&keys->items[i]));
	fputc(']', out);
}

/* A clock's reading may not fit in a JavaScript number, so times count from the start. */
static void write_groups(FILE *out, const struct view *view, const struct profile *profile)
{
	const struct lane_edge *starts = profile->lanes.starts;
	uint64_t zero = view->file.start_ns;

	fputs(",\n\"lanes\":[", out);
	for (size_t i = 0; i < profile->lanes.count; i++)
		fprintf(out, "%s[%zu,%d,%" PRId64 "]", i ? "," : "", starts[i].window,
			!i || starts[i].lane != starts[i - 1].lane,
			(int64_t)(view_window(view, starts[i].window)->end_ns - zero));
	fputs("],\n\"groups\":[", out);
	for (size_t i = 0; i < profile->groups.count; i++) {
		const struct window_group *group = profile->groups.items[i].bytes;

		fprintf(out, "%s[%d,%d,%" PRId64 "]", i ? "," : "", group->own, group->everyone,
			(int64_t)(group->until_ns - zero));
	}
	fputs("],\n\"overruns\":[", out);
	for (size_t i = 0; i < profile->overruns.count; i++) {
		const struct profile_overrun *overrun = &profile->overruns.items[i];

		fprintf(out, "%s[%d,%d,%" PRIu64 "]", i ? "," : "", overrun->group, overrun->node,
			overrun->ns);
	}
	fputc(']', out);
}

static json_t *window_to_json(const struct view *view, size_t index)
{
	json_t *window = summary_of_window(view, index);
	char *label __free = shown_label(view_window(view, index));

	/* A key is often an address, and the page holds none. */
	json_object_del(window, "key");
	json_object_del(window, "start_unix_ns");
	if (view->file.labelled)
		json_object_set_new(window, "label", json_string(label));
	return window;
}

static void write_windows(FILE *out, const struct view *view, const struct profile *profile)
{
	write_value(out, "{\"summary\":", summary_of_file(view));
	fputs(",\n\"windows\":[", out);
	for (size_t i = 0; i < view->count; i++)
		write_value(out, i ? ",\n" : "", window_to_json(view, i));
	fputc(']', out);
	write_groups(out, view, profile);
}

static json_t *count_to_json(const struct key *key)
{
	const struct bin_event *count = key->bytes;

	return json_pack("[iiI]", count->bin, count->event, (json_int_t)key->value);
}

static void write_timeline(FILE *out, const struct view *view, const struct profile *profile,
			   const struct bins *bins)
{
	char *command __free = perf_report_command(view->recording, NULL);

	write_value(out, "{\"recording\":", text_to_json(view->recording));
	write_value(out, ",\n\"perf_report\":", json_string(command));
	write_value(out, ",\n\"warnings\":", summary_of_warnings());
	write_value(out, ",\n\"timed\":", json_boolean(!profile->untimed));
	/* As a string, because a clock's reading may not fit in a JavaScript number. */
	fprintf(out, ",\n\"start_ns\":\"%" PRIu64 "\"", bins->start_ns);
	fprintf(out, ",\n\"span_ns\":%" PRIu64 ",\"bin_ns\":%" PRIu64 ",\"bins\":%zu",
		bins->span_ns, bins->width_ns, bins->count);
	write_table(out, "counts", &bins->samples, count_to_json);
}

/* All but the closing brace. */
static void write_recording(FILE *out, const struct report *report)
{
	const struct profile *profile = &report->profile;
	const struct view *view = report->view;
	json_t *events = json_array();

	for (size_t i = 0; i < profile->events.count; i++)
		json_array_append_new(events, text_to_json(profile->events.items[i]));
	if (view->plain)
		write_timeline(out, view, profile, &report->bins);
	else
		write_windows(out, view, profile);
	write_value(out, ",\n\"events\":", events);
	write_value(out, ",\n\"has_blocked\":", json_boolean(profile->has_blocked));
	write_table(out, "frames", &profile->frames, frame_to_json);
	write_table(out, "nodes", &profile->nodes, node_to_json);
	if (profile->keep_samples)
		write_table(out, "cells", &report->bins.cells, cell_to_json);
	else
		write_cells(out, profile);
}

static void write_page(FILE *out, const struct report *report)
{
	bool plain = report->view->plain;

	fputs((const char *)(plain ? timeline_head : page_head), out);
	write_recording(out, report);
	if (report->before) {
		fputs(",\n\"before\":", out);
		write_recording(out, report->before);
		fputc('}', out);
	}
	fputs("}\n", out);
	fputs((const char *)(plain ? timeline_tail : page_tail), out);
}

/* Closes @fd, which may be -1. Returns 0, or -1 with errno set. */
static int write_to(int fd, const struct report *report)
{
	FILE *out = fdopen(fd, "w");
	bool failed;

	if (!out)
		return -1;
	write_page(out, report);
	failed = ferror(out);
	return fclose(out) || failed ? -1 : 0;
}

/* The permissions that give nobody more of a page in @page_group than of the file at @path. */
static mode_t as_private_as(const char *path, gid_t page_group)
{
	struct stat st;

	if (stat(path, &st) || st.st_gid != page_group)
		return 0600;
	return 0600 | (st.st_mode & 0066);
}

/* Labels are the data of the program's users. */
static mode_t allowed_mode(const struct view *view, int page)
{
	char *windows __free = xformat("%s" WINDOWS_SUFFIX, view->recording);
	struct stat st;

	if (!view->file.labelled)
		return 0777;
	if (fstat(page, &st))
		return 0600;
	return as_private_as(view->recording, st.st_gid) & as_private_as(windows, st.st_gid);
}

/* Under sudo, the page goes to the recording's owner, unless it replaces a file of someone else's. */
static int follow_owner(const struct report *report, int page, const char *path)
{
	struct stat recording, other;

	if (!ownership_is_trusted(report->view->recording) ||
	    stat(report->view->recording, &recording))
		return 0;
	if (!stat(path, &other) && other.st_uid != recording.st_uid)
		return 0;
	if (report->before &&
	    (stat(report->before->view->recording, &other) || other.st_uid != recording.st_uid))
		return 0;
	return fchown(page, recording.st_uid, recording.st_gid);
}

/* A reader sees the old page or the new one, and a failure leaves the old one. */
static int replace(const struct report *report)
{
	char *resolved __free = realpath(report->view->output, NULL);
	const char *path = resolved ?: report->view->output;
	char *temporary __free =
		xformat("%.*s.perfgate-XXXXXX", (int)(basename(path) - path), path);
	int fd = mkostemp(temporary, O_CLOEXEC), error;
	mode_t mask = umask(0), allowed;
	struct stat st;

	umask(mask);
	if (fd < 0)
		return -1;
	if (follow_owner(report, fd, path))
		diag_warn("the page stays root's: %s", strerror(errno));
	allowed = allowed_mode(report->view, fd);
	if (report->before)
		allowed &= allowed_mode(report->before->view, fd);
	fchmod(fd, (stat(path, &st) ? 0666 & ~mask : st.st_mode) & allowed);
	if (!write_to(fd, report) && !rename(temporary, path))
		return 0;
	error = errno;
	unlink(temporary);
	errno = error;
	return -1;
}

static int save(const struct report *report)
{
	struct stat st;
	int fd;

	if (stat(report->view->output, &st) || S_ISREG(st.st_mode))
		return replace(report);
	/* Write to a device or a pipe directly: renaming a file over it would replace it. */
	fd = open(report->view->output, O_WRONLY | O_CLOEXEC);
	return fd < 0 ? -1 : write_to(fd, report);
}

static void report_free(struct report *report)
{
	profile_free(&report->profile);
	bins_free(&report->bins);
}

static int report_read(struct report *report, bool over_time)
{
	const struct view *view = report->view;
	struct profile *profile = &report->profile;

	notes_warn_as_recorded(view);
	if (view->count < view->matching)
		diag_warn(
			"the page has only the slowest %zu of %zu windows of '%s'\n  --top changes that",
			view->count - view->typical_count, view->matching - view->typical_count,
			view->recording);
	profile->keep_samples = over_time;
	if (ask_perf_for_events(view, profile) || ask_perf_for_stacks(view, profile))
		return -1;
	if (over_time)
		bins_make(&report->bins, profile);
	return 0;
}

static char *describe_contents(const struct report *report)
{
	const struct view *view = report->view;
	size_t shown = view->count - view->typical_count, samples = report->profile.samples.count;

	if (view->before)
		return xformat("'%s' against '%s'", view->recording, view->before->recording);
	if (view->plain)
		return xformat("%zu sample%s", samples, plural(samples));
	if (view->typical_count)
		return xformat("%zu slow window%s and %zu typical", shown, plural(shown),
			       view->typical_count);
	return xformat("%zu %swindow%s", shown, view->typical ? "typical " : "", plural(shown));
}

int view_report(const struct view *view)
{
	struct report before __cleanup(report_free) = { .view = view->before };
	struct report report __cleanup(report_free) = { .view = view };
	bool labelled = view->file.labelled || (view->before && view->before->file.labelled);
	char *contents __free = NULL;

	if (view->before) {
		report.before = &before;
		if (check_alike(view) || report_read(&before, false))
			return -1;
	}
	if (report_read(&report, view->plain && !view->before))
		return -1;
	if (!strcmp(view->output, "-")) {
		write_page(stdout, &report);
		return 0;
	}
	if (save(&report))
		return fail("cannot write '%s': %s\n  name another file with -o", view->output,
			    strerror(errno));
	contents = describe_contents(&report);
	diag_note("wrote '%s', with %s; open it in a browser%s", view->output, contents,
		  labelled ? "\n  it holds labels, so it is as private as the recording" : "");
	return 0;
}
