/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocation that ends the program on failure, and resources freed at the end of their scope. */
#ifndef PERFGATE_UTIL_MEMORY_H
#define PERFGATE_UTIL_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(typeof(*(array))))
#endif

#define container_of(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define __printf(string, first) __attribute__((format(printf, string, first)))
#define __maybe_unused __attribute__((unused))
#define __cleanup(function) __attribute__((cleanup(function)))
#define __free __cleanup(free_pointer)
#define __close __cleanup(close_fd)
#define __fclose __cleanup(close_stream)

void *xzalloc(size_t size);
void *xresize(void *old, size_t size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length);
char *xformat(const char *format, ...) __printf(1, 2);
char *xvformat(const char *format, va_list args) __printf(1, 0);

void free_pointer(void *pointer_address);
/* Close *@fd unless it is negative, and make it so. Keeps errno. */
void close_fd(int *fd);
void close_stream(FILE **stream);

/* Hand a descriptor over, so that its scope does not close it. */
static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

#endif
