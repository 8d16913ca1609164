# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --control and -D -1: perf's own protocol.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

open_channel() {
	mkfifo ctl ack
	exec {ctl}<>ctl {ack}<>ack
}

start_controlled() {
	open_channel
	start_actor --control fifo:ctl,ack "$@"
}

hear_ack() {
	local answer

	IFS= read -r -d '' -t $((60 * patience)) -u "$ack" answer || fail "no acknowledgement"
	expect "the bytes before the NUL" "$answer" $'ack\n'
}

order() { echo "$1" >&"$ctl" && hear_ack; }
expect_no_ack() { ! read -r -t 0 -u "$ack" || fail "an acknowledgement too many"; }

switch_is() { [[ $(perfgate status "$gate") == *"switch: $1"* ]]; }

# A process that spins is never found asleep.
sleeps() { [ "$(state_of "$recorder")" = S ]; }

schedule engine enable_and_disable
enable_and_disable() {
	start_controlled -D -1
	act a10
	order enable
	act 'b20 thread{ b1 } join'
	order disable
	act a10
	order enable
	act c3
	end_actor
	expect_marks "b=21 c=3"
	expect_that "the gate dropped them" "$(account samples dropped) >= 20"
}

schedule tool one_switch_for_both
one_switch_for_both() {
	start_controlled --in outer
	act 'a1 outer{ b1 }'
	order disable
	switch_is off
	act 'outer{ a1 }'
	control on
	act 'outer{ c2 }'
	control off
	order enable
	act 'a1 outer{ d3 }'
	end_actor
	expect_marks "b=1 c=2 d=3"
}

schedule tool delay_of_minus_one_is_off
delay_of_minus_one_is_off() {
	start_actor -D -1
	act a1
	control on
	act b2
	end_actor
	expect_marks b=2
}

schedule tool commands_wait_for_the_delay
commands_wait_for_the_delay() {
	start_controlled -D 600000
	echo enable >&"$ctl"
	control status
	control status
	expect_no_ack
	act a1
	end_actor
	expect_marks ""
}

# The same words to perf itself and to perfgate, which must give the same bytes and samples.
converse() {
	printf '%s\n' ping pingpong '' unknown ack snapshot evlist 'evlist -x' enabled \
		'enable no-such-event' >&"$ctl"
	head -c 35 <&"$ack" >>"$1"
	for line in 'enable minor-faults/a1' enable/b2 'disable page-faults/c3' disable/d4 \
		'enable page-faults/e5' 'disable page-faults/d1' enable/f6; do
		echo "${line%/*}" >&"$ctl"
		head -c 5 <&"$ack" >>"$1"
		act "${line#*/}"
	done
	expect_no_ack
	tell end
}

schedule tool answers_as_perf_does
answers_as_perf_does() {
	local options=(-e minor-faults -D -1 --control 'fifo:ctl,ack') line

	open_channel
	open_stage
	perf record "${marks[@]}" "${options[@]}" --no-bpf-event -- actor serve 2>perf.err &
	hear
	converse perf.acks
	wait $!
	samples addr
	expect "perf's marks" "$(tally)" "a=1 b=4 c=3 e=5 f=12"

	start "${marks[@]}" "${options[@]}" -- actor serve
	hear_command
	converse our.acks
	finish 0
	cmp perf.acks our.acks
	expect_marks "a=1 b=4 c=3 e=5 f=12"
	expect_text record.err $'(^|\n)minor-faults\n'
	expect_text record.err "can't find 'no-such-event'"
}

schedule tool stop_ends_the_recording
stop_ends_the_recording() {
	start_controlled
	act b2
	order stop
	act a1
	eventually test -s summary.json
	# The command may be the client, so it is still answered.
	order enable
	act a1
	end_actor
	expect_marks b=2
}

schedule tool stop_without_a_command
stop_without_a_command() {
	open_channel
	start_target serve
	start "${marks[@]}" -p "$target" --control fifo:ctl,ack
	order ping
	act b2
	order stop
	finish 0
	end_target
	expect_marks b=2
}

schedule tool the_command_is_the_client
the_command_is_the_client() {
	mkfifo ctl ack
	record "${marks[@]}" -D -1 --control fd:7,8 -- bash -c 'actor a1
		echo enable >&7 && read -r -d "" <&8 && actor b2
		echo disable >&7 && read -r -d "" <&8 && actor a1' 7<>ctl 8<>ack
	expect_marks b=2
}

schedule tool the_command_inherits_no_more
the_command_inherits_no_more() {
	local spec list=(sh -c 'ls /proc/$$/fd; grep flags /proc/$$/fdinfo/7')

	mkfifo ctl ack
	exec 7<>ctl 8<>ack
	for spec in fifo:ctl,ack fifo:ctl fd:7,8 fd:7; do
		record "${marks[@]}" --control "$spec" -- "${list[@]}"
		"${list[@]}" >wanted
		expect "descriptors under $spec" "$(<out)" "$(<wanted)"
	done
}

schedule tool odd_lines
odd_lines() {
	start_controlled --off
	printf 'enable\ndisable\0enable\n' >&"$ctl"
	hear_ack && hear_ack && hear_ack
	act b1
	# The tail of a long line is no command.
	printf '%063ddisable\n' 0 >&"$ctl"
	order "ping$(printf '%03000d' 0)"
	act c2
	printf disable >&"$ctl"
	hear_ack
	act a1
	expect_no_ack
	end_actor
	expect_marks "b=1 c=2"
}

# Pipes of which perfgate holds only its own ends.
start_on_pipes() {
	mkfifo ctl ack
	open_stage
	perfgate record --engine "$engine" --name "$gate" --summary summary.json "${marks[@]}" \
		--control fd:7,8 "$@" -- actor serve 7<ctl 8>ack 2>record.err &
	recorder=$!
	exec {ctl}>ctl {ack}<ack
	hear_command
}

schedule tool half_a_line_and_then_gone
half_a_line_and_then_gone() {
	start_on_pipes --off
	printf ena >&"$ctl"
	switch_is off
	order ble
	act b1
	printf disable >&"$ctl"
	exec {ctl}>&-
	hear_ack
	eventually sleeps
	act a1
	control on
	act c2
	end_actor
	expect_marks "b=1 c=2"
}

schedule tool nobody_hears_the_acks
nobody_hears_the_acks() {
	start_on_pipes --off
	exec {ack}<&-
	printf 'ping\nenable\n' >&"$ctl"
	once_started switch_is on
	eventually sleeps
	act b1
	end_actor
	expect_marks b=1
}

# More than a pipe holds.
schedule tool acks_are_read_late
acks_are_read_late() {
	start_on_pipes --off
	printf 'disable\n%.0s' {1..20000} >&"$ctl"
	echo enable >&"$ctl"
	once_started switch_is on
	eventually sleeps
	act b1
	expect acknowledgements "$(head -c $((20001 * 5)) <&"$ack" | grep -ac ack)" 20001
	expect_no_ack
	end_actor
	expect_marks b=1
}

schedule tool clients_come_and_go
clients_come_and_go() {
	mkfifo ctl
	start_actor --control fifo:ctl --off
	echo enable >ctl
	once_started switch_is on
	eventually sleeps
	act b1
	echo disable >ctl
	once_started switch_is off
	act a1
	end_actor
	expect_marks b=1
}

schedule tool a_stopped_perf_holds_up_only_its_client
a_stopped_perf_holds_up_only_its_client() {
	start_controlled
	freeze "$(perf_of "$recorder")"
	echo ping >&"$ctl"
	control off
	control on
	expect_no_ack
	kill -CONT "$(perf_of "$recorder")"
	hear_ack
	end_actor
}

schedule tool bad_specs
bad_specs() {
	local spec

	mkfifo ctl
	echo text >file
	for spec in '' ctl fifo: fifo:,ctl fd: tcp:1; do
		refused 'names no channel' --control "$spec" -- hard
	done
	for spec in fd:x fd:-1 'fd:0,' fd:0,1,2 fd:99999999999; do
		refused "not a descriptor's number" --control "$spec" -- hard
	done
	refused "'missing'" --control fifo:missing -- hard
	refused "'missing'" --control fifo:ctl,missing -- hard
	refused "'file' is not a FIFO" --control fifo:ctl,file -- hard
	refused 'its own answers' --control fifo:ctl,./ctl -- hard
	refused '3 is not open' --control fd:0,3 -- hard 3<&-
	refused '7 is not open for reading' --control fd:7 -- hard 7>>file
	refused '7 is not open for writing' --control fd:0,7 -- hard 7<file
	expect file "$(<file)" text
}
