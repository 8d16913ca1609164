# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --under with --slower-than: timing calls with one probe.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# A call with a lull in it is slow. Only a stall makes another that long.
threshold_ms=$((200 * patience))
[ -z "${PERFGATE_GUEST-}" ] || threshold_ms=$((3 * threshold_ms))
export LULL=$((threshold_ms * 1100))
lull=nap:$LULL
marks=(-e cpu-clock -F 97 -e page-faults/period=1/ -d -B -N --slower-than "${threshold_ms}ms")

# of_windows JQ: over the array of windows.
of_windows() { jq -rs "map(select(.outcome)) | $1" perf.data.windows; }

# expect_slow TALLY COUNT: the marks, and the number of slow windows.
expect_slow() {
	local slow

	slow=$(awk '/"outcome"/ && !/"typical":true/ { n++ } END { print n + 0 }' perf.data.windows)
	[ "$slow" -le "$2" ] || stalled "a call with no lull in it was slow"
	expect "slow windows" "$slow" "$2"
	samples event,addr -G
	expect_kept
	sed -i '/page-faults/!d' samples
	expect marks "$(tally)" "$1"
}

schedule engine one_probe_keeps_slow_calls
one_probe_keeps_slow_calls() {
	# The nap is for Linux 6.1, where a stall can put a call's last sample past its window.
	record "${marks[@]}" --under outer -- actor "repeat:20{ outer{ a2 } a1 } $lull
		thread{ outer{ b3 post:0 $lull b4 nap:20000 } a1 } wait:0 repeat:20{ outer{ a2 } } join"
	expect_slow b=7 1
	expect_windows 41
	expect windows.calls "$(account windows calls)" 41
	expect_text perf.data.windows '"triggers":"--under outer".*"lower_bounds":true,"period_ns":10309278'
	expect_text err 'windows: 41 opened.*calls a second'
	expect_no_warning
}

schedule engine sleep_counts_to_its_switch_in
sleep_counts_to_its_switch_in() {
	# No sample comes after the first sleep. The second ends with the process.
	record "${marks[@]}" --under outer -- actor "outer{ $lull } a1 outer{ b1 $lull exit:0 }"
	expect_slow b=1 2
}

schedule system one_probe_on_every_cpu
one_probe_on_every_cpu() {
	record "${marks[@]}" -a --under "$bin/actor:outer" -- \
		actor "outer{ a1 } fork{ outer{ b1 cpu:1 b1 cpu:0 $lull } } join a1"
	expect_slow b=2 1
}

schedule tool outermost_call_decides
outermost_call_decides() {
	record "${marks[@]}" --under outer --under inner --not-under twin -- actor "
		outer{ b1 repeat:5{ outer{ c1 } inner{ d1 } } twin{ a1 $lull } inner{ d1 } } inner{ a1 }"
	expect_slow "b=1 c=5 d=6" 1
	expect_windows 2
}

schedule tool frame_before_its_probe_is_outside
frame_before_its_probe_is_outside() {
	record "${marks[@]}" --under gated_late -- timed late
	expect_slow b=2 1
	expect_no_text err 'no cheap'
}

schedule tool cold_parts_steps_and_fibers
cold_parts_steps_and_fibers() {
	record "${marks[@]}" --under gated_cold --under gated_stepped --under gated_fiber -- \
		timed cold stepped fiber
	expect_slow b=9 3
	expect_text err 'warning: gated_stepped in .* has no cheap instruction'
	try record --dry-run "${marks[@]}" --under gated_cold -- timed
	expect_text out 'under cold'
}

schedule tool calls_at_both_ends_of_a_recording
calls_at_both_ends_of_a_recording() {
	start_target 'outer{ serve } serve'
	attach -p "$target" --under outer
	act "a3 $lull"
	act end
	act 'outer{ a1 }'
	# It is asleep in the last call when the recording ends.
	tell "outer{ b2 thread{ $lull serve } join }"
	hear
	detach
	act end
	end_target
	expect_slow b=2 1
	expect outcome "$(of_windows '.[0].outcome')" open
	expect_that samples.untimed "$(account samples untimed) >= 3"
	expect_text record.err 'slow calls may be missing: the probe had not seen the start'
}

schedule tool typical_calls_need_no_sample
typical_calls_need_no_sample() {
	# At three depths, nested, and in a process that ends.
	record "${marks[@]}" --under outer --typical 1 -- actor "repeat:10{ outer{ } outer{ c1 } }
		twin{ outer{ outer{ d1 } } } fork{ outer{ } } join outer{ b1 $lull } outer{ }"
	expect_slow "b=1 c=10 d=1" 1
	expect "typical windows" "$(of_windows 'map(select(.typical)) | length')" 24
	expect "their threads" "$(of_windows 'map(.thread) | unique | .[]')" actor
	record "${marks[@]}" --under outer --typical 10 -- actor 'cpu:0 repeat:200{ outer{ } }'
	expect_slow '' 0
	expect windows.kept "$(account windows kept)" 20
}

schedule tool labels_are_read_before_the_arguments_change
labels_are_read_before_the_arguments_change() {
	record "${marks[@]}" --typical 1 --under gated_named --label 'str(arg0)' --under gated_cold \
		--under gated_late --label 'arg0' -- timed named cold late
	expect_slow b=9 3
	expect labels "$(of_windows 'sort_by(.start_ns) | map(.label) | .[:4] | @json')" \
		'["first","slow","last",null]'
	expect "pages" "$(of_windows 'map(.label | numbers / 68719476736 | floor) | @json')" '[26,26,26]'
	expect_text err 'gated_late in .* no cheap instruction to probe before its arguments change'
}

schedule tool switch_hides_calls
switch_hides_calls() {
	start_actor --under outer --typical 1 --off
	act "outer{ a1 $lull }"
	control on
	act 'outer{ b1 }'
	end_actor
	expect_slow b=1 0
	expect windows.kept "$(account windows kept)" 1
}

schedule tool one_probe_is_guarded
one_probe_is_guarded() {
	start_actor --under outer --max-overhead 1
	tell 'thread{ loop{ outer{ } } }'
	eventually grep -q 'the recording has ended' record.err
	hear
	act 'halt join unprobed:10000'
	end_actor
	expect_text record.err 'ended early: its probes took.*leave out --slower-than'
}

schedule tool written_file_loses_its_one_probe
written_file_loses_its_one_probe() {
	cp "$bin/timed" app
	record "${marks[@]}" --under ./app:gated_named -- sh -c "./app named && cp $bin/timed app && ./app named"
	expect windows.calls "$(account windows calls)" 3
	expect_text summary.json 'ended early: ./app was opened for writing'
}

schedule tool what_one_probe_cannot_time
what_one_probe_cannot_time() {
	local slower=(--slower-than 5ms)

	refused 'tail call to gated_stepped.*--in' "${slower[@]}" --under gated_tail -- timed
	refused 'tail call, which.*--in' "${slower[@]}" --under gated_jump -- timed
	refused 'starts with a loop.*--in' "${slower[@]}" --under gated_loop -- timed
	refused 'Go moves its stacks' "${slower[@]}" --under main.checkout -- go_shop
	refused 'inlined wherever it is called' "${slower[@]}" --under always_inlined -- optimised
	refused 'did you mean outer' "${slower[@]}" --under outre -- actor
	refused 'generated code takes no probe' "${slower[@]}" --under jit:f -- actor
	refused 'write --in kernel:ksys_read' "${slower[@]}" --under kernel:ksys_read -- actor
	refused 'write --in syscall:read' "${slower[@]}" --under syscall:read -- actor
	refused 'leave out --scope all' "${slower[@]}" --under outer --scope all -- actor
	try record --dry-run "${slower[@]}" --under sometimes_inlined -- optimised
	expect_text err 'also inlined in 1 place.*not timed'
	expect_no_text out 'under inlined'
}

schedule tool events_that_cannot_time_calls
events_that_cannot_time_calls() {
	local timed=(--under outer --slower-than 4ms)

	refused 'needs 4 periods.*-F 1000 or more' "${timed[@]}" -e cpu-clock -F 999 -- actor
	refused 'add -e cpu-clock' "${timed[@]}" -e page-faults -c 1 -- actor
	refused 'add -e cpu-clock' "${timed[@]}" -e cpu-clock:u -- actor
	refused 'at every context switch' "${timed[@]}" -e cpu-clock,cs -- actor
	record "${timed[@]}" -B -N -e task-clock -c 1000000 -- actor
	expect_text perf.data.windows '"period_ns":1000000[,}]'
}
