# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Overflow interrupts from a real driver: armv8_pmuv3, on the arm64 guest's emulated PMU.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

tracing=/sys/kernel/tracing
max_rate=/proc/sys/kernel/perf_event_max_sample_rate
max_share=/proc/sys/kernel/perf_cpu_time_max_percent
# The emulated CPU counts a cycle in each nanosecond, and takes some milliseconds for each loop.
period=1000003
workload=(phases 4 5000000)
under='under under_in_callback under_in_handler under_in_recursion'
outside='outside outside_in_callback'

# prepare [MAX-SAMPLE-RATE]: count the overflows that the driver reports, until the test ends.
prepare() {
	rate_before=$(<"$max_rate") share_before=$(<"$max_share")
	trap restore EXIT
	echo "${1-100000}" >"$max_rate"
	# The kernel would lower the rate by itself, since emulated interrupts are slow.
	echo 100 >"$max_share"
	echo 'p:pmu_test/overflow perf_event_overflow' >>"$tracing/kprobe_events"
	echo 1 >"$tracing/events/pmu_test/enable"
}

restore() {
	echo "$share_before" >"$max_share"
	echo "$rate_before" >"$max_rate"
	echo 0 >"$tracing/events/pmu_test/enable"
	echo '-:pmu_test/overflow' >>"$tracing/kprobe_events"
}

# Each overflow since prepare was kept, dropped or lost, and perf finds those that were kept.
expect_sum() {
	local kept dropped lost

	samples event,ip,sym -G
	expect_kept
	kept=$(account samples kept) dropped=$(account samples dropped) lost=$(account samples lost)
	expect "$kept kept, $dropped dropped and $lost lost" $((kept + dropped + lost)) \
		"$(awk '$1 == "overflow" { print $2 }' "$tracing/kprobe_profile")"
}

# expect_loops EVENT LOOPS: of the workload's loops, just these have samples of the event.
expect_loops() {
	expect "the loops sampled by $1" \
		"$(awk -v event="$1:" '$1 == event && $3 ~ /^(under|outside)/ { print $3 }' samples |
			sort -u | paste -sd ' ')" "$2"
}

# gates_cycles OPTION...
gates_cycles() {
	record -B -N "$@" -- "${workload[@]}"
	expect_sum
	expect_loops cycles "$under"
	expect "samples lost" "$(account samples lost)" 0
}

schedule pmu cycles_with_a_period
cycles_with_a_period() {
	prepare
	gates_cycles --in gated -e cycles -c "$period"
	expect_windows 4
	expect "the period" "$(account rate period)" "$period"
}

schedule pmu cycles_with_a_frequency
cycles_with_a_frequency() {
	prepare
	gates_cycles --in gated -e cycles -F 1999
	expect "the frequency" "$(account rate frequency)" 1999
	expect_text err 'rate: 1999 Hz of wall time'
}

schedule pmu default_is_cycles_with_a_period
default_is_cycles_with_a_period() {
	# The period is to give half of the kernel's limit, here 1,000 Hz at 1 GHz.
	prepare 2000
	gates_cycles --under gated
	expect_that "the period" "$(account rate period) / 100000 >= 8 && $(account rate period) / 100000 <= 12"
	expect_text err "rate: a sample every $(account rate period) cycles"
	perf evlist -F >events
	expect_text events "cycles: sample_period=$(account rate period)"
}

# Arm's driver ignores :p, so it neither batches nor unwinds early.
schedule pmu precise_cycles
precise_cycles() {
	prepare
	record -B -N --in gated -e cycles:pp -c "$period" -g -- "${workload[@]}"
	expect_no_text err 'unwound before the gate'
	expect_sum
	expect_loops cycles:pp "$under"
}

# events COUNT: so many cycles events, named c1 and so on.
events() { seq -f 'cycles/name=c%g/' -s , "$1"; }

schedule pmu group
group() {
	local event

	prepare
	record -B -N --in gated -e "{$(events 3)}" -c "$period" -- "${workload[@]}"
	expect_sum
	for event in c1 c2 c3; do expect_loops "$event" "$under"; done
	refused 'charges the shut time' -e "{$(events 2)}:S" -- touch started
}

schedule pmu multiplexing
multiplexing() {
	local number

	! perf record -q -B -N --no-bpf-event -e "{$(events 9)}" -- true 2>/dev/null ||
		fail "the PMU has room for all nine events"
	prepare
	record -B -N --in gated -e "$(events 9)" -c $((4 * period)) -- phases 6 8000000
	expect_sum
	expect_no_text samples ' outside'
	for number in {1..9}; do expect_text samples " c$number: +[0-9a-f]+ under"; done
}

# The driver stops a throttled counter and the next tick starts it, whatever the gate says.
schedule pmu throttling_while_shut
throttling_while_shut() {
	prepare 1000
	open_stage
	start -B -N -e cycles -c 100003 --off -- actor serve
	hear_command
	act spin:300000
	control status
	cp out shut
	act spin:300000
	control status
	! cmp -s out shut || fail "the counter was never started again"
	end_actor
	expect_sum
	expect "samples kept" "$(account samples kept)" 0
	expect_text record.err 'throttled [1-9]'
}

schedule pmu throttling_across_windows
throttling_across_windows() {
	prepare 1000
	gates_cycles --in gated -e cycles -c 100003
	expect_text err 'throttled [1-9]'
}

schedule pmu lost_samples
lost_samples() {
	local perf

	prepare
	open_stage
	start -B -N -e cycles -c "$period" --call-graph dwarf,1024 -m 1 --in outer -- actor serve
	hear_command
	perf=$(perf_of "$recorder")
	freeze "$perf"
	act 'repeat:20{ spin:5000 outer{ spin:5000 } }'
	kill -CONT "$perf"
	end_actor
	expect_sum
	for what in kept dropped lost; do expect_that "samples $what" "$(account samples "$what") > 0"; done
}

# expect_verdicts PREDICATE LOOPS: one recording has these for both events.
expect_verdicts() {
	prepare
	record -B -N "$1" gated -e cycles,cpu-clock -c $((2 * period)) -- "${workload[@]}"
	samples event,ip,sym
	expect_loops cycles "$2"
	expect_loops cpu-clock "$2"
}

schedule pmu under_agrees_with_cpu_clock
under_agrees_with_cpu_clock() { expect_verdicts --under "$under"; }

# A sample that --under wrongly dropped would be one that this keeps.
schedule pmu not_under_agrees_with_cpu_clock
not_under_agrees_with_cpu_clock() { expect_verdicts --not-under "$outside"; }

schedule pmu slow_calls_by_cycles
slow_calls_by_cycles() {
	prepare 4000
	record -B -N --under gated --slower-than 4ms -- phases 3 8000000
	expect "slow calls" "$(account windows kept)" 3
	samples event,ip,sym -G
	expect_loops cycles "$under"
}
