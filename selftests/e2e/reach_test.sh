# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The probes reach every task of a running target, however many there are and whenever they come.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# attach_around SCRIPT OPTION...: like attach, but the target plays SCRIPT after perfgate has listed
# its processes and before it has put in any probe. strace stops perfgate as it defines the first.
attach_around() {
	# LeakSanitizer does not work under a tracer.
	via=(env ASAN_OPTIONS=exitcode=99:detect_leaks=0 strace -D -o strace.out
		-P /sys/kernel/tracing/dynamic_events -P /dynamic_events
		-e write -e inject=write:signal=STOP:when=1)
	mkfifo attached detach
	exec {attached}<>attached {detach}<>detach
	start "${marks[@]}" "${@:2}" -- sh -c 'echo >attached; read -r _ <detach'
	once_started grep -qs 'stopped by SIGSTOP' strace.out
	act "$1"
	kill -CONT "$recorder"
	once_started read -r -t 0 -u "$attached"
}

# Natively these are sampled per task. A guest changes to per-cpu once it sees them.
schedule kernel workers_forked_during_the_attach
workers_forked_during_the_attach() {
	start_target serve
	attach_around 'repeat:250{ fork{ wait:0 a1 outer{ b1 } } }' -p "$target" --in outer
	act 'repeat:250{ post:0 } join outer{ c1 } fork{ outer{ d1 } } join'
	detach
	expect_marks "b=250 c=1 d=1"
	expect_windows 252
}

schedule kernel tasks_come_and_go_during_the_attach
tasks_come_and_go_during_the_attach() {
	start_target 'thread{ wait:0 } fork{ wait:0 } serve'
	attach_around 'post:0 post:0 join fork{ thread{ wait:1 outer{ b2 } } join }' \
		-p "$target" --sampling per-task --in outer
	act 'post:1 join outer{ c3 }'
	detach
	expect_marks "b=2 c=3"
	expect_windows 2
}

# Nothing is kept for each task, which is also why a hit and a switch cost the same among many.
schedule system more_tasks_than_descriptors
more_tasks_than_descriptors() {
	start_target 'repeat:4{ fork{ repeat:50{ thread{ wait:0 outer{ b1 } } } post:1 join } wait:1 } serve'
	via=(prlimit --nofile=128)
	attach -p "$target" --in outer
	act 'repeat:200{ post:0 } join'
	actor 'outer{ a1 }'
	detach
	expect_marks b=200
	expect_windows 200
}

# Each limit runs out at a later step, up to the opening of an event on each thread.
schedule tool too_few_descriptors_are_named
too_few_descriptors_are_named() {
	local limit=40

	start_target 'repeat:10{ thread{ wait:0 } } serve'
	until grep -qs 'cannot put probes into the target' err; do
		via=(prlimit --nofile=$((limit++)))
		refused 'cannot ' -p "$target" --in outer -- touch started
		grep -q 'cannot load the BPF programs' err || expect_text err 'Too many open files.*ulimit'
	done
}
