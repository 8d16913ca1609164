# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What perf and perfgate make of Intel's and AMD's events, on PMUs that only have their names.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

where='engine_is module && arch_is x86'

# Until the test ends. Its events may outlive its perf for a moment, and hold the module.
load_stand_ins() {
	[ -e "$bin/stand_in_pmus.ko" ] || fail "no stand-in PMUs; run 'make stand-in-pmus'"
	insmod "$bin/stand_in_pmus.ko"
	trap 'eventually rmmod stand_in_pmus' EXIT
}

schedule system named_precise_event "$where"
named_precise_event() {
	load_stand_ins
	# The event's own period wins over -F.
	refused 'precise event with a fixed period.*--no-buffering' -F 999 -e cpu/l3_miss/pp -- touch started
	for engine in module bpf; do
		record -B -N -e cpu/l3_miss/pp --no-buffering -- true
	done
	perf evlist -v >events
	expect_text events 'sample_freq *\}?: 100003,.*precise_ip: 2'
}

schedule system ibs "$where"
ibs() {
	load_stand_ins
	record -B -N -e ibs_op//pp -c 100000 -- true
	expect_no_text err 'unwound before the gate'
	record -B -N -e ibs_op// -g -- true
	expect_text err 'unwound before the gate'
}

# expect_blocked_stacks OPTION...
expect_blocked_stacks() {
	record -B -N --in outer --slower-than 1ms "$@" -- actor 'outer{ nap:20000 }'
	perf evlist -v >events
	expect "events with branch records" "$(grep BRANCH_STACK events | cut -d: -f1)" cycles
	perf script -F event,ip,sym >samples
	expect_text samples 'context-switches.*outer'
	expect "windows with blocked stacks" \
		"$(jq -s 'map(select(.outcome and .blocked_samples > 0)) | length' perf.data.windows)" 1
}

schedule system slow_calls_with_lbr "$where"
slow_calls_with_lbr() {
	load_stand_ins
	expect_blocked_stacks --call-graph lbr
	printf '[call-graph]\nrecord-mode = lbr\n' >.perfconfig
	expect_blocked_stacks -g
}

schedule system slow_calls_with_branches "$where"
slow_calls_with_branches() {
	load_stand_ins
	expect_blocked_stacks -b
	expect_blocked_stacks -j any_call,u --call-graph dwarf
	refused 'call-graph lbr' --in outer --slower-than 1ms -j stack,u -- touch started
}

# The flag that keeps the probes from doing a ret themselves; engine_test shows that it does.
expect_lbr_flag() {
	bpftool map dump name .data.gate >state
	grep -q '"branch_call_stack": 1,' state || fail "the probes know of no LBR call stack"
}

schedule system probes_learn_of_lbr "$where"
probes_learn_of_lbr() {
	load_stand_ins
	start_target serve
	marks=(-B -N -e cycles)
	attach -p "$target" --in outer --call-graph lbr
	expect_lbr_flag
	detach
}

schedule system probes_learn_of_another_profilers_lbr "$where"
probes_learn_of_another_profilers_lbr() {
	local profiler

	load_stand_ins
	start_target serve
	mkfifo ctl ack
	exec {ctl}<>ctl {ack}<>ack
	perf record -q -B -N --no-bpf-event --control fifo:ctl,ack --call-graph lbr -p "$target" &
	profiler=$!
	echo ping >&"$ctl"
	eventually read -r -t 0 -u "$ack"
	perfgate attach --name "$gate" --in outer "$profiler" 2>attach.err &
	recorder=$!
	once_started is_live
	expect_lbr_flag
	end_target
	wait "$profiler"
	finish 0
}
