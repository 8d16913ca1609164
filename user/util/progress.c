// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <unistd.h>

#include "util/deadline.h"
#include "util/progress.h"
#include "util/text.h"

#define QUIET_NS (500 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)
#define ERASE_LINE "\r\033[K"
/* A line that wrapped could not be erased. */
#define MAX_WIDTH 69

static uint64_t next_draw;
static bool is_drawn;

void progress_draw(const char *format, ...)
{
	char *text __free = NULL;
	va_list args;

	/* A job in the background would write over the shell's prompt. */
	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	va_start(args, format);
	text = xvformat(format, args);
	va_end(args);
	text_mask_controls(text, "");
	fprintf(stderr, ERASE_LINE "perfgate: %.*s\r", MAX_WIDTH, text);
	is_drawn = true;
}

void progress_show(const char *what, uint64_t done, uint64_t total)
{
	uint64_t now = monotonic_ns();

	next_draw = next_draw ?: now + QUIET_NS;
	if (now < next_draw)
		return;
	next_draw = now + REDRAW_NS;
	if (total)
		progress_draw("%.56s: %.0f%%", what, 100 * (double)done / (double)total);
	else
		progress_draw("%.56s: %" PRIu64, what, done);
}

void progress_end(void)
{
	if (is_drawn)
		fputs(ERASE_LINE, stderr);
	is_drawn = false;
	next_draw = 0;
}
