# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Work that a recording cannot see is named in its warnings.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# privileged MODE: a program of that mode, on a file system that honours it. $marks_c runs it.
marks_c='own/privileged --reuid 0 --regid 0 --keep-groups actor c3'
privileged() {
	mkdir own
	mount -t tmpfs tmpfs own
	trap 'umount -l own' EXIT
	install -o 65534 -g 65534 -m "$1" "$(command -v setpriv)" own/privileged
}

# setid_exec_is_named MODE OPTION...
setid_exec_is_named() {
	privileged "$1"
	record "${marks[@]}" "${@:2}" -- sh -c "actor b2 && $marks_c && actor d4"
	expect_marks "b=2 d=4"
	expect_text summary.json 'samples are missing.* 1 exec of a setuid.*\(privileged\).*--sampling per-cpu'
}

schedule kernel setuid_exec
setuid_exec() { setid_exec_is_named 4755; }

schedule tool setgid_exec
setgid_exec() { setid_exec_is_named 2755; }

schedule tool setuid_exec_by_a_target
setuid_exec_by_a_target() {
	privileged 4755
	mkfifo go
	sh -c "read -r _ <go; exec $marks_c" &
	start "${marks[@]}" -p $!
	once_started is_live
	echo >go
	finish 0
	expect_text summary.json 'samples are missing.* 1 exec of a setuid'
}

schedule kernel setuid_exec_is_sampled_per_cpu in_guest
setuid_exec_is_sampled_per_cpu() {
	privileged 4755
	record "${marks[@]}" --sampling per-cpu -- sh -c "actor b2 && $marks_c"
	expect_marks "b=2 c=3"
	expect_no_warning
	record "${marks[@]}" --sampling per-cpu --in "$bin/actor:outer" -- sh -c "actor 'outer{ b2 }' && $marks_c"
	expect_text summary.json 'windows may be missing.* 1 exec of a setuid'
}

schedule tool descendants_run_on
descendants_run_on() {
	open_stage
	record "${marks[@]}" -- actor 'b2 fork{ serve }'
	expect_text summary.json 'ended with actor, and its descendants run on unrecorded: 1 thread'
	hear
	tell end
	record "${marks[@]}" -- actor 'b2 fork{ c3 } join'
	expect_no_warning
}

# A command is slow to exit while it frees its memory, and by then perf may have ended.
schedule tool exiting_command_is_not_waited_for
exiting_command_is_not_waited_for() {
	record -B -N -- dd if=/dev/zero of=/dev/null bs=200M count=1 status=none
	expect_no_text err 'waiting for'
}
