# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# on, off, status, reset and list.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# expect_status 'KEY: VALUE'...
expect_status() {
	local line

	control status
	for line; do expect_text out $'(^|\n)'"$line"$'(\n|$)'; done
}

schedule engine on_and_off
on_and_off() {
	start_actor --off
	act a10
	control on
	act 'b20 thread{ b1 } fork{ b1 } join'
	control off
	act 'a10 thread{ a1 } fork{ a1 } join'
	end_actor
	expect_marks b=22
	expect_windows 0
}

schedule tool switch_does_not_count
switch_does_not_count() {
	start_actor
	act b1
	control off
	control off
	act a1
	control on
	act c2
	control on
	control off
	act a1
	end_actor
	expect_marks "b=1 c=2"
}

schedule tool off_outweighs_windows
off_outweighs_windows() {
	start_actor --in outer --scope all --off
	act 'repeat:8{ thread{ outer{ post:0 wait:1 } } wait:0 } outer{ a1 }'
	control on
	act b2
	control off
	act 'a1 repeat:8{ post:1 } join'
	control on
	act 'a1 outer{ c3 }'
	end_actor
	expect_marks "b=2 c=3"
	expect_windows 10
}

schedule engine no_sample_after_off
no_sample_after_off() {
	local pause=20 off last

	[ -z "${PERFGATE_GUEST-}" ] || pause=1000
	start_actor --off -k mono
	act "repeat:2{ thread{ loop{ a1 nap:$pause } } }"
	control on
	act 'a1 nap:20000'
	control off
	act nap:0
	off=$answered
	act 'nap:50000 halt join'
	end_actor
	samples time --ns
	expect_kept
	last=$(sort -n samples | tail -n 1)
	expect_that "the last sample is before off returned" "10#${last//[^0-9]/} < 10#${off/./}"
	expect_that "samples dropped" "$(account samples dropped) > 0"
}

schedule tool status_and_reset
status_and_reset() {
	start_actor --in outer --scope all -o named.data
	act 'a50 repeat:3{ outer{ b1 } } thread{ outer{ exit_thread } } join'
	act 'thread{ outer{ post:0 wait:1 } } wait:0'
	expect_status "name: $gate" "pid: $recorder" "engine: $engine" "switch: on" "scope: all" \
		"output: .*named.data" "windows opened: 5" "windows closed: 3" \
		"windows abandoned: 1" "windows open: 1" "samples dropped: [1-9][0-9]+"
	control reset
	expect_status "switch: on" "windows opened: 0" "windows closed: 0" "windows abandoned: 0" \
		"windows open: 1" "samples dropped: 0"
	act c2
	control off
	control reset
	expect_status "switch: off"
	act 'post:1 join'
	end_actor
	expect_marks "b=3 c=2" -i named.data
	expect_windows 4 1
	expect_that "samples dropped" "$(account samples dropped) >= 50"
}

schedule tool list_shows_live_gates
list_shows_live_gates() {
	start_actor --off
	try list
	expect "the status of list" "$status" 0
	expect_text out $'\n'"$gate +$recorder +$engine +off +[^ ]*perf.data"
	end_actor
	try list
	expect_no_text out "$gate "
	try status "$gate"
	expect_refusal "$gate"
}

schedule tool status_and_list_as_json
status_and_list_as_json() {
	local wanted

	start_actor --in outer --off -o $'odd "\n.data'
	act 'repeat:3{ outer{ a1 } }'
	wanted=$(jq -nc --arg name "$gate" --argjson pid "$recorder" --arg engine "$engine" \
		'{$name, $pid, $engine, switch: "off", scope: "thread", output: "odd \"\n.data",
		windows: {opened: 3, closed: 3, abandoned: 0, open: 0}, samples: {dropped: true}}')
	try status --json "$gate"
	expect status "$(jq -c '.samples.dropped |= . >= 3' out)" "{\"version\":1,${wanted#\{}"
	try status "$gate" --json
	expect "the name, with --json last" "$(jq -r .name out)" "$gate"
	try list --json
	expect list "$(jq -c ".version, (.gates[] | select(.pid == $recorder)
		| .samples.dropped |= . >= 3)" out)" $'1\n'"$wanted"
	try on --json "$gate"
	expect_refusal "unknown option '--json'"
	end_actor
	try status --json "$gate"
	expect_refusal "$gate"
	expect "the output of a failed status" "$(<out)" ""
	as_user 65532
	try list --json
	expect "list with no gate" "$status $(jq -c . out)" '0 {"version":1,"gates":[]}'
}

schedule tool default_name_is_the_pid
default_name_is_the_pid() {
	open_stage
	perfgate record --engine "$engine" "${marks[@]}" -- actor serve 2>record.err &
	recorder=$! gate=$!
	hear_command
	expect_status "name: $recorder" "scope: thread"
	end_actor
}

# Only a guest is sure to have no other gate.
schedule kernel name_is_optional_for_one_gate in_guest
name_is_optional_for_one_gate() {
	try list
	expect "list with no gate" "$status:$(<out)" 0:
	try on
	expect_refusal "gate"
	start_actor --off
	act a1
	try on
	expect "the status of on" "$status" 0
	act b2
	try record --name other -B -N -o other.data -- perfgate off
	expect_refusal "2 gates"
	act c3
	end_actor
	expect_marks "b=2 c=3"
}

schedule tool name_in_use
name_in_use() {
	start_actor -o first.data
	refused "$gate" -- hard
	act b1
	end_actor
	expect_marks b=1 -i first.data
}

schedule tool other_users_are_kept_out
other_users_are_kept_out() {
	local verb

	start_actor --off -o secret.data
	as_user 65534
	for verb in on off status reset; do
		try "$verb" "$gate"
		expect_refusal "$gate"
		expect "the output of $verb" "$(<out)" ""
	done
	try list
	expect_no_text out secret.data
	via=()
	expect_status "switch: off"
	act a1
	end_actor
	expect_marks "" -i secret.data
}

schedule tool capabilities_are_enough
capabilities_are_enough() {
	chown 65534 .
	as_user 65534 bpf perfmon
	start_actor --in syscall:uname --off
	act uname:a1
	control on
	act 'a1 uname:b2'
	as_user 65533 bpf perfmon
	try off "$gate"
	expect_refusal "$gate"
	act uname:c3
	via=()
	control off
	act uname:a1
	end_actor
	expect_marks "b=2 c=3" -f
}
