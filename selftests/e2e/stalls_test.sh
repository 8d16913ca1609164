# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A perf or a sieve that stalls holds up neither the gate's controls nor its end.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

says() { grep -q "$1" record.err; }

# stall_under_the_sieve OPTION...: long enough for a ping to go unanswered.
stall_under_the_sieve() {
	start_actor --in outer --slower-than 1ms "$@"
	act 'outer{ b2 nap:2000 }'
	freeze "$(perf_of "$recorder")"
	act nap:250000
}

# expect_ending TALLY: the recording ends by itself, and is whole.
expect_ending() {
	eventually says 'recording has ended'
	end_actor
	samples event,addr -G
	sed -i '/context-switches/d' samples
	expect marks "$(tally)" "$1"
}

schedule tool off_and_sigterm
off_and_sigterm() {
	stall_under_the_sieve
	control off
	act 'catch:15 outer{ a1 nap:2000 }'
	control on
	act 'outer{ c3 nap:2000 }'
	expect "perf's state" "$(state_of "$(perf_of "$recorder")")" T
	kill -TERM "$recorder"
	expect_ending "b=2 c=3"
}

schedule tool duration
duration() {
	start_actor --in outer --windows --duration "${patience}s"
	act 'outer{ b2 }'
	kill -STOP "$(perf_of "$recorder")" || true
	is_live || stalled "the time ran out before perf was stopped"
	expect_ending b=2
}

schedule tool max_overhead
max_overhead() {
	stall_under_the_sieve --max-overhead 0.5
	act 'thread{ loop{ outer{ } } }'
	eventually says 'recording has ended'
	act 'halt join'
	expect_ending b=2
	expect exceeded "$(account overhead exceeded)" true
}

schedule tool stopped_sieve
stopped_sieve() {
	start_actor --in outer --windows
	act 'catch:15 outer{ b2 }'
	freeze "$(pgrep -P "$recorder" gate-sieve)"
	kill -TERM "$recorder"
	expect_ending b=2
}

schedule tool signal_ends_the_wait_for_the_file
signal_ends_the_wait_for_the_file() {
	local perf

	mkfifo record.out
	# A reader that does not read.
	exec 9<>record.out
	start_target serve
	start "${marks[@]}" -p "$target" -o -
	once_started is_live
	perf=$(perf_of "$recorder")
	act a5000
	kill -TERM "$recorder"
	eventually says "waiting for perf (process $perf) to finish its file"
	kill -TERM "$recorder"
	finish 125
	expect_text record.err 'killed perf.*a signal ended the wait'
	ended "$perf"
	end_target
}

schedule tool sampling_ends_before_a_stalled_perf_does
sampling_ends_before_a_stalled_perf_does() {
	start_target serve
	mkfifo record.out go
	{ read -r _ <go && cat; } <record.out >piped &
	start "${marks[@]}" -p "$target" -o - -m 1M
	once_started is_live
	act a15000
	kill -TERM "$recorder"
	eventually says 'waiting for perf'
	act b2
	echo >go
	finish 0
	end_target
	wait
	samples addr -i - <piped
	expect marks "$(tally)" a=15000
}

has_perf() { [ -n "$(pgrep -f -P "$recorder" -- --control)" ]; }

schedule tool signal_ends_the_wait_for_the_start
# shellcheck disable=SC2016 # the mock expands these
signal_ends_the_wait_for_the_start() {
	mkdir mock
	printf '#!/bin/sh\n[ "$2" != -h ] || exec %s "$@"\nread -r _ <never\n' "$(command -v perf)" >mock/perf
	chmod +x mock/perf
	mkfifo never
	PATH=$PWD/mock:$PATH start -- touch started
	once_started has_perf
	kill -TERM "$recorder"
	finish 143
	expect_text record.err 'interrupted before the recording began'
	[ ! -e started ]
}

schedule tool aio_in_the_configuration
aio_in_the_configuration() {
	printf '[record]\n\taio = 2\n' >.perfconfig
	refused 'record.aio in perf.s configuration.*--no-aio' --in syscall:uname --windows -- touch started
	mv .perfconfig elsewhere
	PERF_CONFIG=elsewhere refused record.aio --in syscall:uname --slower-than 1ms -- touch started
	PERF_CONFIG=elsewhere record "${marks[@]}" --in outer --windows --no-aio -- actor 'outer{ b2 }'
	expect windows.kept "$(account windows kept)" 1
	PERF_CONFIG=elsewhere record "${marks[@]}" --in outer -- actor 'a1 outer{ b2 }'
	expect_marks b=2
}
