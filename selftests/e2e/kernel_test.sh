# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --in kernel:FUNC. A probe there costs every process, so only guests run these.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# by fentry|kprobes FUNC KIND...: play the kinds, and check that the probes were of that sort.
by() {
	[ "$1" = fentry ] || via=(without fentry)
	# shellcheck disable=SC2016 # the inner shell expands it
	record "${marks[@]}" --in "kernel:$2" -- \
		sh -c 'cat /sys/kernel/tracing/kprobe_events >kprobes; exec ways "$@"' sh "${@:3}"
	if [ "$1" = fentry ]; then expect kprobes "$(<kprobes)" ""; else expect_text kprobes perfgate; fi
	expect "kprobes left" "$(</sys/kernel/tracing/kprobe_events)" ""
}

# 200 threads are inside at once. Each falls asleep on one CPU, and makes its mark on another.
crowd() {
	by "$1" "${sys}_readv" crowd
	expect_marks b=200
	expect_windows 200
	expect_no_warning
}

schedule kernel crowd_by_fentry in_guest
crowd_by_fentry() { crowd fentry; }

schedule kernel crowd_by_kprobes in_guest
crowd_by_kprobes() { crowd kprobes; }

# The thread makes 5,000 calls, and timer interrupts make more, some of them within those.
interrupts() {
	by "$1" ktime_get clock_reader
	expect_marks ""
	expect "windows abandoned" "$(account windows abandoned)" 0
	expect_that "windows closed" "$(account windows closed) > 5000"
}

schedule kernel interrupts_by_fentry in_guest
interrupts_by_fentry() { interrupts fentry; }

schedule kernel interrupts_by_kprobes in_guest
interrupts_by_kprobes() { interrupts kprobes; }

# The probes call this function themselves, and the kernel runs no probe within itself.
missed() {
	by "$1" 'bpf_task_storage_get*' sleeper
	expect_text summary.json 'the kernel skipped [0-9]+ runs? of our probes'
}

schedule kernel missed_by_fentry in_guest
missed_by_fentry() { missed fentry; }

schedule kernel missed_by_kprobes in_guest
missed_by_kprobes() { missed kprobes; }

in_syscall() { [[ $(<"/proc/$actor/syscall") == "$1 "* ]]; }

# A second tracer makes the kernel skip the exit of the call that is under way.
schedule kernel skipped_exit_ends_with_the_system_call in_guest
skipped_exit_ends_with_the_system_call() {
	start_actor --in kernel:vfs_read
	eventually in_syscall "$(syscall_number read)"
	perfgate record --in kernel:vfs_read -B -N -o other.data -- true 2>other.err
	act a3
	end_actor
	expect_marks ""
	expect_text summary.json "1 window stayed open"
}

schedule system nests_with_other_spans
nests_with_other_spans() {
	record "${marks[@]}" --in "kernel:${sys}_newuname" --in "kernel:${sys}_exit_group" \
		--in outer --scope all -- actor 'a1 uname:b2 a1 outer{ uname:c1 c1 } fork{ a1 } join a1'
	expect_marks "b=2 c=2"
	expect_windows 3 2
}

schedule tool unknown_kernel_function
unknown_kernel_function() {
	refused "'vfs_raed'.*kernel:vfs_read" --dry-run --in kernel:vfs_raed -- hard
	refused 'more than 64' --dry-run --in "kernel:${sys}_*" -- hard
	record --dry-run --in kernel:vfs_read -- hard
	expect_text out 'kernel vfs_read'
}
