# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# -a, -C and -G.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

schedule system all_cpus
all_cpus() {
	start_target serve
	attach -a --in "$bin/actor:outer"
	act 'a1 outer{ b2 } a1'
	actor 'a1 outer{ c3 thread{ a1 } join }'
	detach
	end_target
	expect_marks "b=2 c=3"
	expect_windows 2
}

schedule system one_cpu
one_cpu() {
	start_target 'cpu:1 serve'
	attach -C 1 --in "$bin/actor:outer" --scope all
	# Only the first of these two windows is opened on a covered CPU.
	act 'outer{ b2 thread{ c3 cpu:0 a1 } join }'
	act 'thread{ cpu:0 outer{ post:0 wait:1 } } wait:0 a1 post:1 join'
	detach
	end_target
	expect_marks "b=2 c=3"
	expect_windows 1
}

schedule system call_moves_onto_the_cpu
call_moves_onto_the_cpu() {
	record "${marks[@]}" -C 1 --in outer -- actor 'cpu:0 outer{ a1 cpu:1 b2 } a1 outer{ c3 cpu:0 } cpu:1 a1'
	expect_marks "b=2 c=3"
	expect_windows 2
}

# cgroup2 gives perf_event to new groups only after some change of controllers, which on a real
# system its init makes. Lending the controller to a version 1 hierarchy is such a change.
wake_perf_cgroups() {
	mkdir v1
	mount -t cgroup -o perf_event cgroup v1
	umount v1
	eventually grep -q '^perf_event.0' /proc/cgroups
}

schedule system one_cgroup
one_cgroup() {
	wake_perf_cgroups
	mkdir "/sys/fs/cgroup/$gate"
	start_target serve
	echo "$target" >"/sys/fs/cgroup/$gate/cgroup.procs"
	attach -a -G "$gate" --in "$bin/actor:outer" --scope all
	act 'a1 outer{ b2 } fork{ a1 outer{ c3 } } join'
	actor 'outer{ a1 }'
	detach
	end_target
	rmdir "/sys/fs/cgroup/$gate"
	expect_marks "b=2 c=3"
	expect_windows 2
}

schedule kernel bare_function_needs_a_program in_guest
bare_function_needs_a_program() { refused FILE: -a --in outer; }
