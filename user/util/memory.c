// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "util/diag.h"
#include "util/memory.h"

static void *checked(void *memory)
{
	if (memory)
		return memory;
	fputs("perfgate: out of memory\n", stderr);
	_exit(EXIT_FAILED);
}

void *xzalloc(size_t size)
{
	return checked(calloc(1, size));
}

void *xresize(void *old, size_t size)
{
	return checked(realloc(old, size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xvformat(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xformat(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvformat(format, args);
	va_end(args);
	return text;
}

void free_pointer(void *pointer_address)
{
	free(*(void **)pointer_address);
}

void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

void close_stream(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}
