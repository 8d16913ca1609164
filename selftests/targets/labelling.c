// SPDX-License-Identifier: GPL-2.0-only
/* Opens windows with each kind of label that perfgate.h has, and then cues labelling.bpf.c. */
#include <string.h>
#include <unistd.h>

#include "../../user/include/perfgate.h"

/* Far from anything that is read, even by the kernel's fault-around, and over a page's end. */
static const struct {
	char before[(1 << 20) - 4], text[16], after[1 << 20];
} untouched __attribute__((aligned(4096))) = { .text = "never read" };

static void with_text(const char *text)
{
	perfgate_begin_text(text);
	perfgate_end();
}

int main(void)
{
	char text[300] = "outer";

	perfgate_begin_number(-5000000000);
	perfgate_end();

	perfgate_begin();
	perfgate_begin_number(1);
	perfgate_end();
	perfgate_end();

	perfgate_begin_text(text);
	memset(text, 'x', sizeof(text) - 1);
	with_text("inner");
	perfgate_end();

	with_text(NULL);
	with_text("");
	with_text(untouched.text);
	with_text(text);

	syscall(1020, (char[]){ "user" });
	return 0;
}
