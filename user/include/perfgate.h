/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Tell perfgate which samples matter, from C or C++. There is nothing to link.
 *
 *	perfgate_begin();
 *	handle_request();
 *	perfgate_end();
 *
 *	perfgate record --app -- ./server
 *
 * Calls nest, and an end with no begin does nothing. They are counted for each thread,
 * or with --scope all for all together. Both are safe in a signal handler, and leave
 * errno alone. Without perfgate, each is one predicted branch.
 *
 * perfgate_begin_number(id) and perfgate_begin_text(url) are begins that label the window,
 * for --windows and --slower-than. Only the outermost call's label counts. The text is a C
 * string, of which 256 bytes are copied at once, or NULL for no label.
 */
#ifndef PERFGATE_H
#define PERFGATE_H

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__)) && !defined(__ILP32__) && \
	defined(__GNUC__) && !defined(PERFGATE_DISABLE)

#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names with two underscores inside are private. Each program and library has its own copy. */
#define PERFGATE__PRIVATE __attribute__((weak, visibility("hidden")))
#define PERFGATE__INLINE static __inline__ __attribute__((always_inline, unused))

#ifdef __x86_64__
#define PERFGATE__LARGEST_PAGE 4096
#define PERFGATE__FIRST_ARGUMENT "rdi"
#define PERFGATE__FIRST_OPERAND "%%rdi"
#define PERFGATE__NR_MMAP 9
#define PERFGATE__NR_MUNMAP 11
#define PERFGATE__NR_READLINKAT 267
#else
#define PERFGATE__LARGEST_PAGE 65536
#define PERFGATE__FIRST_ARGUMENT "x0"
#define PERFGATE__FIRST_OPERAND "x0"
#define PERFGATE__NR_MMAP 222
#define PERFGATE__NR_MUNMAP 215
#define PERFGATE__NR_READLINKAT 78
#endif

/*
 * Not 0 under perfgate. It is also the probes' semaphore, which the kernel raises in the
 * first mapping of its page. lld would let another segment share that page. It lies well
 * into the page, as a load at the same page offset as the word would wait for the atomic.
 */
#define perfgate__active (perfgate__page[64])
extern unsigned short perfgate__page[65];
PERFGATE__PRIVATE unsigned short perfgate__page[65]
	__attribute__((section(".probes"), aligned(PERFGATE__LARGEST_PAGE), used));
extern uint64_t *perfgate__word;
PERFGATE__PRIVATE uint64_t *perfgate__word;
/* A guess at it with no call open. Reading the word itself after an atomic doubles the cost. */
extern uint64_t perfgate__idle;
PERFGATE__PRIVATE uint64_t perfgate__idle = 1;

/* A USDT probe is a nop, and a note that SystemTap defined. This is the note for the nop at 971. */
#define PERFGATE__NOTE(name, arguments)                            \
	".pushsection .note.stapsdt, \"?\", \"note\"\n"            \
	".balign 4\n"                                              \
	".4byte 8, 973f - 972f, 3\n"                               \
	".asciz \"stapsdt\"\n"                                     \
	"972: .8byte 971b, _.stapsdt.base, perfgate__page + 128\n" \
	".asciz \"perfgate\", \"" name "\", \"" arguments "\"\n"   \
	"973: .balign 4\n"                                         \
	".popsection\n"                                            \
	".ifndef _.stapsdt.base\n"                                 \
	".pushsection .stapsdt.base, \"aG\", \"progbits\", "       \
	".stapsdt.base, comdat\n"                                  \
	".weak _.stapsdt.base\n"                                   \
	".hidden _.stapsdt.base\n"                                 \
	"_.stapsdt.base: .byte 0\n"                                \
	".popsection\n"                                            \
	".endif\n"

#define PERFGATE__PROBE(name) \
	__asm__ __volatile__("971: nop\n" PERFGATE__NOTE(name, "")::: "memory")

/*
 * Two probes on one nop: a label costs no second trap, and a perfgate that knows no labels
 * still sees the begin. The label is where a function's first argument would be.
 */
#define PERFGATE__LABELLED_BEGIN(name, size, label)                                              \
	do {                                                                                     \
		register __typeof__(label) first __asm__(PERFGATE__FIRST_ARGUMENT) = label;      \
		__asm__ __volatile__("971: nop\n" PERFGATE__NOTE("begin", "") PERFGATE__NOTE(    \
					     name, size "@" PERFGATE__FIRST_OPERAND)::"r"(first) \
				     : "memory");                                                \
	} while (0)

/*
 * The low half is the gate's word: 1, less the open calls, plus 2^30 while the switch is
 * off. The high half counts windows. The bounds keep any misuse from reaching the switch.
 */
static __attribute__((noinline, unused)) void perfgate__step_slowly(int begin)
{
	uint64_t old = __atomic_load_n(perfgate__word, __ATOMIC_RELAXED), depth, windows;

	do {
		depth = (1 - old) & ((1 << 30) - 1);
		if (begin ? depth >= 1 << 22 : !depth)
			return;
		windows = ((old >> 32) + (begin && !depth)) << 32;
	} while (!__atomic_compare_exchange_n(perfgate__word, &old,
					      windows | ((begin ? old - 1 : old + 1) & UINT32_MAX),
					      1, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
	__atomic_store_n(&perfgate__idle, windows | ((old + depth) & UINT32_MAX), __ATOMIC_RELAXED);
}

/* The outermost call, if the guess is right. */
PERFGATE__INLINE void perfgate__step(int begin)
{
	uint64_t idle = __atomic_load_n(&perfgate__idle, __ATOMIC_RELAXED), old = idle - !begin;

	if (begin) {
		idle += UINT64_C(1) << 32;
		__atomic_store_n(&perfgate__idle, idle, __ATOMIC_RELAXED);
	}
	if (!__atomic_compare_exchange_n(perfgate__word, &old, begin ? idle - 1 : idle, 0,
					 __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		perfgate__step_slowly(begin);
}

PERFGATE__INLINE int perfgate__is_active(void)
{
	return __builtin_expect(__atomic_load_n(&perfgate__active, __ATOMIC_RELAXED), 0) != 0;
}

PERFGATE__INLINE void perfgate_begin(void)
{
	if (!perfgate__is_active())
		return;
	if (perfgate__word)
		perfgate__step(1);
	else
		PERFGATE__PROBE("begin");
}

PERFGATE__INLINE void perfgate_begin_number(int64_t number)
{
	if (!perfgate__is_active())
		return;
	if (perfgate__word)
		perfgate__step(1);
	else
		PERFGATE__LABELLED_BEGIN("number", "-8", number);
}

/* A probe cannot take a page fault, and nothing may yet have read the page of a literal. */
static __attribute__((noinline, unused)) void perfgate__fault_in(const char *text)
{
	int at = 0;

	while (at <= 256 && text[at])
		at++;
	/* Or the compiler would drop the reads. */
	__asm__ __volatile__("" ::"r"(at));
}

PERFGATE__INLINE void perfgate_begin_text(const char *text)
{
	if (!perfgate__is_active())
		return;
	if (perfgate__word) {
		perfgate__step(1);
		return;
	}
	if (text)
		perfgate__fault_in(text);
	PERFGATE__LABELLED_BEGIN("text", "8", text);
}

PERFGATE__INLINE void perfgate_end(void)
{
	if (!perfgate__is_active())
		return;
	if (perfgate__word)
		perfgate__step(0);
	else
		PERFGATE__PROBE("end");
}

/* Not libc's, which a strict -std hides, and which sets errno. */
PERFGATE__INLINE uint64_t *perfgate__syscall(long number, long a, long b, long c, long d, long e)
{
#ifdef __x86_64__
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = 0;
	uint64_t *result;

	__asm__ __volatile__("syscall"
			     : "=a"(result)
			     : "0"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			     : "rcx", "r11", "memory");
#else
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d;
	register long x4 __asm__("x4") = e;
	register long x5 __asm__("x5") = 0;
	register uint64_t *result __asm__("x0");

	__asm__ __volatile__("svc 0"
			     : "=r"(result)
			     : "r"(x8), "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			     : "memory");
#endif
	return result;
}

/*
 * PERFGATE_APP is "FD:TOKEN" if the word may be mapped. By now the descriptor may be
 * another file, so nothing is written until the token has been found in it.
 */
static __attribute__((constructor(101), unused)) void perfgate__map(void)
{
	enum {
		READ_WRITE = 3,
		SHARED = 1,
		PAGE = 4096
	};
	static const char kind[] = "anon_inode:bpf-map";
	const char *text = getenv("PERFGATE_APP");
	char path[32] = "/proc/self/fd/", link[sizeof(kind)] = "";
	uint64_t *page, token = 0;
	long fd = 0;
	int at = 14;

	if (!text || perfgate__word)
		return;
	for (; at < 23 && *text >= '0' && *text <= '9'; text++) {
		path[at++] = *text;
		fd = fd * 10 + *text - '0';
	}
	if (*text++ != ':')
		return;
	for (; *text >= '0' && *text <= '9'; text++)
		token = token * 10 + (*text & 15);
#ifdef __cplusplus
#define PERFGATE__ADDRESS(pointer) reinterpret_cast<long>(pointer)
#else
#define PERFGATE__ADDRESS(pointer) ((long)(pointer))
#endif
	/* The path is absolute, so no directory is needed. */
	perfgate__syscall(PERFGATE__NR_READLINKAT, -1, PERFGATE__ADDRESS(path),
			  PERFGATE__ADDRESS(link), sizeof(link), 0);
	if (__builtin_memcmp(link, kind, sizeof(kind)) != 0)
		return;
	page = perfgate__syscall(PERFGATE__NR_MMAP, 0, PAGE, READ_WRITE, SHARED, fd);
	/* An error is a small negative number. */
	if (PERFGATE__ADDRESS(page) % PAGE)
		return;
	if (!token || page[1] != token) {
		perfgate__syscall(PERFGATE__NR_MUNMAP, PERFGATE__ADDRESS(page), PAGE, 0, 0, 0);
		return;
	}
	perfgate__word = page;
	__atomic_fetch_add(&perfgate__active, 1, __ATOMIC_SEQ_CST);
}

#ifdef __cplusplus
}
#endif

#else

#define perfgate_begin() ((void)0)
#define perfgate_begin_number(number) ((void)(number))
#define perfgate_begin_text(text) ((void)(text))
#define perfgate_end() ((void)0)

#endif
#endif
