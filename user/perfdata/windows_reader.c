// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/perf_format.h"
#include "perfdata/rewritten.h"
#include "perfdata/windows_format.h"
#include "perfdata/windows_reader.h"
#include "util/diag.h"
#include "util/text.h"

#define SUFFIX ".windows"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define RECORD_AGAIN "record again with 'perfgate record --slower-than TIME' or --windows"

struct recording_head {
	char magic[8];
	char rest_of_perf_header[96];
	char mark[8];
	char id[16];
};

/* A line's members. The first that is missing or wrong is remembered, so callers check once. */
struct members {
	const json_t *object;
	const char *bad;
};

static void require(struct members *members, const char *key, bool good)
{
	if (!good && !members->bad)
		members->bad = key;
}

static bool is_count(const json_t *value)
{
	return json_is_integer(value) && json_integer_value(value) >= 0;
}

static uint64_t get_count(struct members *members, const char *key)
{
	const json_t *value = json_object_get(members->object, key);

	require(members, key, is_count(value));
	return json_integer_value(value);
}

static bool has(const struct members *members, const char *key)
{
	return json_object_get(members->object, key);
}

static int64_t get_count_or(struct members *members, const char *key, int64_t otherwise)
{
	return has(members, key) ? (int64_t)get_count(members, key) : otherwise;
}

/* Only a label may hold a zero byte. */
static const char *text_of(const json_t *value)
{
	const char *text = json_string_value(value);

	return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static int get_id(struct members *members, const char *key)
{
	uint64_t id = get_count(members, key);

	require(members, key, id <= INT_MAX);
	return (int)id;
}

static const char *get_text(struct members *members, const char *key)
{
	const char *text = text_of(json_object_get(members->object, key));

	require(members, key, text);
	return text ?: "";
}

static bool get_flag(struct members *members, const char *key)
{
	const json_t *value = json_object_get(members->object, key);

	require(members, key, !value || json_is_boolean(value));
	return json_is_true(value);
}

static const char *get_outcome(struct members *members)
{
	static const char *const outcomes[] = { "closed", "abandoned", "open" };
	const char *text = get_text(members, "outcome");

	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++)
		if (!strcmp(text, outcomes[i]))
			return outcomes[i];
	require(members, "outcome", false);
	return NULL;
}

static void take_header(struct windows_file *file, struct members *members)
{
	require(members, "version", get_count(members, "version") >= 1);
	file->id = xstrdup(get_text(members, "id"));
	file->triggers = xstrdup(get_text(members, "triggers"));
	file->scope = xstrdup(get_text(members, "scope"));
	file->slower_than_ns = get_count(members, "slower_than_ns");
	file->start_ns = get_count(members, "start_ns");
	file->start_unix_ns = get_count_or(members, "start_unix_ns", 0);
	file->typical_one_in = get_count_or(members, "typical", 0);
	file->lower_bounds = get_flag(members, "lower_bounds");
	if (file->lower_bounds)
		file->period_ns = get_count(members, "period_ns");
}

static void take_label(struct kept_window *window, struct members *members)
{
	json_t *label = json_object_get(members->object, "label");

	require(members, "label", !label || json_is_string(label) || json_is_integer(label));
	window->label = json_incref(label);
	window->label_cut = get_flag(members, "label_cut");
	window->label_unreadable = get_flag(members, "label_unreadable");
	require(members, "label_unreadable", !label || !window->label_unreadable);
}

static uint64_t get_key(struct members *members)
{
	const char *digits = text_after(get_text(members, "key"), "0x") ?: "";
	size_t length = strspn(digits, "0123456789abcdefABCDEF");

	require(members, "key", length && length <= 2 * sizeof(uint64_t) && !digits[length]);
	return strtoull(digits, NULL, 16);
}

static size_t index_of_event(struct windows_file *file, const char *name)
{
	const json_t *known = json_object_get(file->event_indexes, name);

	if (known)
		return json_integer_value(known);
	if (!file->event_indexes)
		file->event_indexes = json_object();
	json_object_set_new(file->event_indexes, name,
			    json_integer((json_int_t)file->events.count));
	strings_add(&file->events, name);
	return file->events.count - 1;
}

static struct event_samples *get_samples_by_event(struct windows_file *file,
						  struct members *members)
{
	json_t *all = json_object_get(members->object, "samples_by_event"), *count;
	struct event_samples *list = xzalloc((json_object_size(all) + 1) * sizeof(*list));
	const char *name;
	size_t used = 0;

	require(members, "samples_by_event", json_is_object(all));
	json_object_foreach(all, name, count) {
		require(members, "samples_by_event", is_count(count));
		if (json_integer_value(count))
			list[used++] = (struct event_samples){ index_of_event(file, name),
							       json_integer_value(count) };
	}
	return list;
}

/* The keys that the first release did not write. */
static void take_story(struct windows_file *file, struct kept_window *window,
		       struct members *members)
{
	window->start_unix_ns = get_count_or(members, "start_unix_ns", 0);
	window->typical = get_flag(members, "typical");
	require(members, "typical", !window->typical || file->typical_one_in);
	file->typical_listed += window->typical;
	take_label(window, members);
	file->labelled |= window->label || window->label_unreadable;
	window->keyed = has(members, "key");
	if (window->keyed)
		window->key = get_key(members);
	window->off_cpu_split = has(members, "sleeping_ns") || has(members, "waiting_ns");
	if (window->off_cpu_split) {
		window->sleeping_ns = get_count(members, "sleeping_ns");
		window->waiting_ns = get_count(members, "waiting_ns");
	}
	if (has(members, "samples_by_event"))
		window->by_event = get_samples_by_event(file, members);
}

static void take_window(struct windows_file *file, struct members *members)
{
	struct kept_window window = {};

	window.start_ns = get_count(members, "start_ns");
	window.end_ns = get_count(members, "end_ns");
	require(members, "end_ns", window.end_ns >= window.start_ns);
	window.pid = get_id(members, "pid");
	window.tid = get_id(members, "tid");
	window.thread = xstrdup(get_text(members, "thread"));
	window.on_cpu_ns = get_count(members, "on_cpu_ns");
	window.off_cpu_ns = get_count(members, "off_cpu_ns");
	window.samples = get_count(members, "samples");
	window.blocked_samples = get_count(members, "blocked_samples");
	window.outcome = get_outcome(members);
	window.everyone = get_flag(members, "everyone");
	window.inherited = get_flag(members, "inherited");
	take_story(file, &window, members);
	list_add(&file->windows, window);
}

static bool take_bucket(struct windows_file *file, const json_t *row)
{
	size_t count = file->histogram.count;
	uint64_t floor = count ? file->histogram.items[count - 1].below_ns : 0;
	struct duration_bucket bucket = {
		.from_ns = json_integer_value(json_array_get(row, 0)),
		.below_ns = json_integer_value(json_array_get(row, 1)),
		.count = json_integer_value(json_array_get(row, 2)),
	};

	for (size_t i = 0; i < 3; i++)
		if (!is_count(json_array_get(row, i)))
			return false;
	if (bucket.from_ns < floor || bucket.below_ns <= bucket.from_ns ||
	    bucket.count > INT64_MAX - file->counted)
		return false;
	file->counted += bucket.count;
	if (bucket.count)
		list_add(&file->histogram, bucket);
	return true;
}

static void take_warnings(struct windows_file *file, struct members *members)
{
	const json_t *warnings = json_object_get(members->object, "warnings");

	require(members, "warnings", !warnings || json_is_array(warnings));
	for (size_t i = 0; i < json_array_size(warnings); i++) {
		const char *text = text_of(json_array_get(warnings, i));

		require(members, "warnings", text);
		strings_add(&file->warnings, text ?: "");
	}
}

static void take_totals(struct windows_file *file, struct members *members)
{
	const json_t *histogram = json_object_get(members->object, "histogram");

	file->complete = true;
	file->end_ns = get_count(members, "end_ns");
	file->total = get_count(members, "windows");
	file->kept = get_count(members, "kept");
	file->lost_windows = get_count(members, "lost_windows");
	file->lost_samples = get_count(members, "lost_samples");
	file->typical = get_count_or(members, "typical", -1);
	require(members, "typical", file->typical <= (int64_t)file->kept);
	file->abandoned = get_count_or(members, "abandoned", -1);
	file->unreadable_labels = get_count_or(members, "unreadable_labels", -1);
	take_warnings(file, members);
	require(members, "histogram", json_is_array(histogram));
	for (size_t i = 0; i < json_array_size(histogram); i++)
		require(members, "histogram", take_bucket(file, json_array_get(histogram, i)));
}

static char *check_format(const json_t *header)
{
	const char *format = text_of(json_object_get(header, "format"));
	json_int_t version = json_integer_value(json_object_get(header, "version"));

	if (!format || strcmp(format, WINDOWS_FORMAT) != 0)
		return xstrdup("is not a windows file: it does not start with a " WINDOWS_FORMAT
			       " header\n  " RECORD_AGAIN);
	if (version > WINDOWS_VERSION)
		return xformat(
			"is newer than this perfgate: it has version %lld, and this one reads %d\n"
			"  read it with the perfgate that wrote it, or a later one",
			version, WINDOWS_VERSION);
	return NULL;
}

static char *bad_line(size_t number, const char *cause)
{
	return xformat("is malformed at line %zu: %s\n  restore the file, or " RECORD_AGAIN, number,
		       cause);
}

static char *take_line(struct windows_file *file, const char *line, size_t length, size_t number)
{
	json_error_t error;
	json_auto_t *object =
		json_loadb(line, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
	struct members members = { .object = json_object_get(object, "totals") };
	char *cause __free = NULL;

	if (file->complete)
		return bad_line(number, "it comes after the totals");
	/* With no newline, the writer was stopped in the middle of this line. */
	if (!object && (file->id || *line == '{'))
		return line[length - 1] == '\n' ? bad_line(number, error.text) : NULL;
	if (!file->id) {
		char *problem = check_format(object);

		if (problem)
			return problem;
		members.object = object;
		take_header(file, &members);
	} else if (members.object) {
		take_totals(file, &members);
	} else {
		members.object = object;
		take_window(file, &members);
	}
	if (!members.bad)
		return NULL;
	cause = xformat("\"%s\" is missing or wrong", members.bad);
	return bad_line(number, cause);
}

/* Ties are broken, so that the numbers do not depend on the order of the lines. */
static int slowest_first(const void *first, const void *second)
{
	const struct kept_window *a = first, *b = second;

	if (a->typical != b->typical)
		return a->typical - b->typical;
	if (kept_window_ns(a) != kept_window_ns(b))
		return kept_window_ns(a) > kept_window_ns(b) ? -1 : 1;
	if (a->start_ns != b->start_ns)
		return a->start_ns < b->start_ns ? -1 : 1;
	return a->tid - b->tid ?: (a->key > b->key) - (a->key < b->key);
}

char *windows_file_parse(struct windows_file *file, FILE *stream)
{
	char *line __free = NULL;
	size_t size = 0, number = 0;
	ssize_t got;

	while ((got = getline(&line, &size, stream)) > 0) {
		const char *text = number++ ? line : text_after(line, BYTE_ORDER_MARK) ?: line;
		size_t length = got - (text - line);
		char *problem;

		if (strspn(text, " \t\r\n") == length)
			continue;
		problem = take_line(file, text, length, number);
		if (problem)
			return problem;
	}
	if (!feof(stream))
		return xformat("cannot be read: %s\n  check the disk", strerror(errno));
	if (!file->id)
		return xstrdup("is cut off before the end of its header, by a full disk or a kill\n"
			       "  " RECORD_AGAIN);
	if (file->windows.count)
		qsort(file->windows.items, file->windows.count, sizeof(*file->windows.items),
		      slowest_first);
	for (size_t i = 0; i < file->windows.count; i++)
		file->windows.items[i].number = i + 1;
	return NULL;
}

/* Opening a FIFO would wait, and a device may never end. Sets *@problem if it returns NULL. */
static FILE *open_regular(const char *path, const char **problem)
{
	struct stat st;
	FILE *stream;

	if (!stat(path, &st) && !S_ISREG(st.st_mode)) {
		errno = EINVAL;
		*problem = "it is not a regular file";
		return NULL;
	}
	stream = fopen(path, "re");
	*problem = strerror(errno);
	return stream;
}

/* Returns NULL, or why @path is of no use, with errno set. A short file leaves zeros. */
static const char *read_head(const char *path, struct recording_head *head)
{
	struct stat st;
	bool is_directory = !stat(path, &st) && S_ISDIR(st.st_mode);
	char *name __free = xformat("%s%s", path, is_directory ? "/data" : "");
	const char *problem;
	FILE *stream __fclose = open_regular(name, &problem);

	*head = (struct recording_head){};
	if (!stream)
		return problem;
	if (fread(head, 1, sizeof(*head), stream) &&
	    !memcmp(head->magic, PERF_MAGIC, sizeof(head->magic)))
		return NULL;
	errno = EINVAL;
	return "it is not a perf recording";
}

bool is_perf_recording(const char *path)
{
	return !read_head(path, &(struct recording_head){});
}

static bool has_mark(const struct recording_head *head)
{
	return !memcmp(head->mark, WINDOWS_MARK, sizeof(head->mark));
}

bool is_plain_recording(const char *path)
{
	char *windows __free = xformat("%s" SUFFIX, path);
	struct recording_head head;

	return !read_head(path, &head) && !has_mark(&head) && access(windows, F_OK);
}

static bool has_id(const struct recording_head *head, const char *id)
{
	return has_mark(head) && strlen(id) == sizeof(head->id) &&
	       !memcmp(head->id, id, sizeof(head->id));
}

static int report_mismatch(const struct windows_file *file, const char *recording,
			   const struct recording_head *head)
{
	char *old __free = xformat("%s.old", recording);
	char *cause __free = NULL, *way_out __free = NULL;
	struct recording_head old_head;

	if (has_mark(head))
		cause = xformat("its id is %s, and the recording's is %.16s", file->id, head->id);
	else
		cause = xstrdup("that recording lacks its id, and the samples that it lists");
	/* perf moves the recording that it replaces, and knows nothing of our file. */
	if (!read_head(old, &old_head) && has_id(&old_head, file->id))
		way_out = xformat("it belongs to '%s': rename it '%s" SUFFIX
				  "' and read that with -i",
				  old, old);
	else
		way_out =
			xstrdup("keep each recording with its own windows file, or " RECORD_AGAIN);
	return fail(
		"'%s" SUFFIX "' does not belong to '%s': %s\n  %s%s", recording, recording, cause,
		way_out,
		has_mark(head)
			? ""
			: "\n  once it is moved away, fold and report read this recording without it");
}

static int report_unreadable(const char *path, const char *problem, const char *way_out)
{
	if (errno == EACCES)
		way_out = "use sudo, or have its owner give it to you";
	return fail("cannot read '%s': %s\n  %s", path, problem, way_out);
}

static void warn_of_gaps(const struct windows_file *file, const char *path)
{
	uint64_t own = 0;

	for (size_t i = 0; i < file->windows.count; i++)
		own += !file->windows.items[i].inherited;
	if (!file->complete)
		diag_warn("'%s' is cut off after %zu window%s, by a full disk or a kill\n"
			  "  those are shown; record again for the rest and for the totals",
			  path, file->windows.count, plural(file->windows.count));
	else if (own != file->kept)
		diag_warn("'%s' lists %" PRIu64 " window%s, but its totals say %" PRIu64 "\n"
			  "  it has been edited; windows are numbered as they now stand",
			  path, own, plural(own), file->kept);
	if (file->lost_windows || file->lost_samples)
		diag_warn("the recording lost %" PRIu64 " slow window%s and %" PRIu64 " sample%s\n"
			  "  record again with a higher threshold, a lower -F or a larger -m",
			  file->lost_windows, plural(file->lost_windows), file->lost_samples,
			  plural(file->lost_samples));
}

static bool belongs_to(const struct windows_file *file, const char *recording,
		       const struct recording_head *head)
{
	struct rewritten rewritten __cleanup(rewritten_close) = {};

	if (has_mark(head))
		return has_id(head, file->id);
	rewritten_open(&rewritten, recording);
	return rewritten_matches(&rewritten, file);
}

/* The header spares us reading the whole of each windows file. */
static bool load_if_matching(struct windows_file *file, const char *path,
			     const struct rewritten *rewritten)
{
	const char *unreadable;
	FILE *stream __fclose = open_regular(path, &unreadable);
	json_auto_t *header = stream ? json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
	char *problem __free = NULL;

	if (!stream ||
	    !rewritten_began_by(rewritten,
				json_integer_value(json_object_get(header, "start_ns"))) ||
	    fseek(stream, 0, SEEK_SET))
		return false;
	problem = windows_file_parse(file, stream);
	if (!problem && rewritten_matches(rewritten, file))
		return true;
	if (problem)
		diag_warn("'%s' may hold this recording's windows, but it %s", path, problem);
	windows_file_free(file);
	return false;
}

static int is_windows_name(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return suffix && !strcmp(suffix, SUFFIX);
}

bool windows_file_find_rewritten(struct windows_file *file, const char *recording)
{
	char *directory __free = xstrndup(recording, basename(recording) - recording);
	struct rewritten rewritten __cleanup(rewritten_close) = {};
	struct dirent **entries __free = NULL;
	bool found = false;
	int count = 0;

	if (is_plain_recording(recording))
		rewritten_open(&rewritten, recording);
	if (rewritten_began_by(&rewritten, 0))
		count = scandir(*directory ? directory : ".", &entries, is_windows_name, alphasort);
	for (int i = 0; i < count; i++) {
		char *path __free = xformat("%s%s", directory, entries[i]->d_name);

		free(entries[i]);
		if (found || !load_if_matching(file, path, &rewritten))
			continue;
		found = true;
		diag_note("using '%s', whose windows have exactly the samples of '%s'", path,
			  recording);
		warn_of_gaps(file, path);
	}
	return found;
}

int windows_file_load(struct windows_file *file, const char *recording)
{
	char *path __free = xformat("%s" SUFFIX, recording);
	char *message __free = NULL;
	FILE *stream __fclose = NULL;
	struct recording_head head;
	const char *problem = read_head(recording, &head);

	if (problem)
		return report_unreadable(recording, problem,
					 "name the recording itself, as in -i perf.data");
	stream = open_regular(path, &problem);
	if (!stream && errno == ENOENT && has_mark(&head))
		return fail("'%s' is missing, though '%s' was recorded with one\n"
			    "  copy or rename the two files together",
			    path, recording);
	if (!stream && errno == ENOENT)
		return fail(
			"'%s' is missing: '%s' was recorded without windows\n  " RECORD_AGAIN
			"\n  if perf inject wrote it, put the original's windows file beside it",
			path, recording);
	if (!stream)
		return report_unreadable(path, problem, RECORD_AGAIN);
	message = windows_file_parse(file, stream);
	if (message)
		return fail("'%s' %s", path, message);
	if (!belongs_to(file, recording, &head))
		return report_mismatch(file, recording, &head);
	warn_of_gaps(file, path);
	return 0;
}

void windows_file_free(struct windows_file *file)
{
	for (size_t i = 0; i < file->windows.count; i++) {
		free(file->windows.items[i].thread);
		free(file->windows.items[i].by_event);
		json_decref(file->windows.items[i].label);
	}
	strings_free(&file->events);
	json_decref(file->event_indexes);
	strings_free(&file->warnings);
	free(file->windows.items);
	free(file->histogram.items);
	free(file->id);
	free(file->triggers);
	free(file->scope);
	*file = (struct windows_file){};
}

const struct duration_bucket *windows_file_percentile(const struct windows_file *file,
						      unsigned int hundredths)
{
	/* The nearest rank, in two parts so that nothing overflows. */
	uint64_t rank = file->counted / 10000 * hundredths +
			(file->counted % 10000 * hundredths + 9999) / 10000;
	uint64_t seen = 0;

	for (size_t i = 0; i < file->histogram.count; i++) {
		seen += file->histogram.items[i].count;
		if (seen >= rank)
			return &file->histogram.items[i];
	}
	return NULL;
}
