// SPDX-License-Identifier: GPL-2.0-only
/* The trials of triggers. */
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "doctor/trials.h"
#include "include/perfgate.h"
#include "trigger/trigger.h"
#include "util/diag.h"

#define SELF "/proc/self/exe"
#define KERNEL_SPAN "kernel:__x64_sys_getsid"

static const unsigned char trial_object[] = {
#include "trial_library.h"
};

/* One of each thing that a trigger can see. The system call is one that little else makes. */
static __attribute__((noinline)) void provoke(void)
{
	perfgate_begin();
	getsid(0);
	perfgate_end();
}

static int open_window(struct triggers *triggers, struct gate *gate, const struct target *self)
{
	void (*call)(void) = provoke;

	if (triggers_configure(triggers, gate) || gate_load(gate) ||
	    gate_set_role(gate, getpid(), ROLE_RECORDED) || triggers_attach(triggers, gate, self))
		return -1;
	/* Hide the callee, or the compiler might call a clone that has no probe. */
	__asm__("" : "+r"(call));
	gate_arm(gate, true);
	call();
	gate_arm(gate, false);
	if (gate_windows(gate).closed)
		return 0;
	return fail(
		"the trigger attached, but opened no window\n"
		"  check kernel.ftrace_enabled and debug/kprobes/enabled, or use another trigger");
}

static int try_planned(struct triggers *triggers)
{
	struct target self = { .tids = { &(int){ gettid() }, 1 } };
	struct gate *gate = gate_open(&(struct gate_config){ .triggered = true }, &self);
	int error = gate ? open_window(triggers, gate, &self) : -1;

	gate_free(gate);
	return error;
}

static int try_config(const struct trigger_config *config)
{
	struct triggers triggers __cleanup(triggers_free) = {};

	return triggers_plan(&triggers, config, &(struct target){}) ?: try_planned(&triggers);
}

static int try_span(char *span)
{
	return try_config(&(struct trigger_config){ .spans = { &span, 1 } });
}

static int try_pair(char *from, char *to)
{
	return try_config(&(struct trigger_config){ .points = { (char *[]){ from, to }, 2 } });
}

/* The first object is the program. */
static int note_load_bias(struct dl_phdr_info *object, size_t size __maybe_unused, void *bias)
{
	*(uintptr_t *)bias = object->dlpi_addr;
	return 1;
}

/* By address, as perfgate may be stripped. */
int trial_function(void)
{
	char *span __free = NULL;
	uintptr_t bias = 0;

	dl_iterate_phdr(note_load_bias, &bias);
	span = xformat(SELF ":0x%" PRIxPTR, (uintptr_t)provoke - bias);
	return try_span(span);
}

int trial_usdt(void)
{
	return try_pair("usdt:" SELF ":perfgate:begin", "usdt:" SELF ":perfgate:end");
}

int trial_syscall(void)
{
	return try_span("syscall:getsid");
}

/* A recording falls back from the one to the other, and its message blames both. */
static int try_kernel_function(bool by_kprobe)
{
	const struct trigger_config config = { .spans = { (char *[]){ KERNEL_SPAN }, 1 } };
	struct triggers triggers __cleanup(triggers_free) = {};
	int error;

	if (triggers_plan(&triggers, &config, &(struct target){}))
		return -1;
	triggers.kernel.kprobes_only = by_kprobe;
	error = try_planned(&triggers);
	if (!by_kprobe && triggers.kernel.has_kprobes)
		return fail("no fentry program attaches, so kernel:FUNC needs kprobes\n"
			    "  boot a kernel that has CONFIG_FUNCTION_TRACER and allows fentry");
	if (error && triggers.tracefs)
		return fail("no kprobe works, so kernel:FUNC needs fentry\n"
			    "  boot a kernel with CONFIG_KPROBE_EVENTS, and without lockdown");
	return error;
}

int trial_fentry(void)
{
	return try_kernel_function(false);
}

int trial_kprobe(void)
{
	return try_kernel_function(true);
}

int trial_tracepoint(void)
{
	return try_pair("tracepoint:raw_syscalls:sys_enter", "tracepoint:raw_syscalls:sys_exit");
}

int trial_app(void)
{
	return try_config(&(struct trigger_config){ .app = true, .app_file = SELF });
}

int trial_bpf(void)
{
	int object __close = memfd_create("trial", MFD_CLOEXEC);
	char *path __free = xformat("/proc/self/fd/%d", object);

	if (object < 0 || write(object, trial_object, sizeof(trial_object)) != sizeof(trial_object))
		return fail("cannot make a file in memory: %s\n  --bpf needs memfd_create()",
			    strerror(errno));
	return try_config(&(struct trigger_config){ .bpf_object = path });
}
