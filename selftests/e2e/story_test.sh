# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --typical, and what the windows file says of each window besides its length.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# line WHICH JQ: of the header, the totals or the array of windows.
line() {
	jq -rs "{ header: .[0], totals: .[-1].totals, windows: map(select(.outcome)) }.$1 | $2" perf.data.windows
}

# The choice is made for each CPU, so on one CPU it is exactly one in each N.
schedule kernel typical_is_one_in_n
typical_is_one_in_n() {
	record "${marks[@]}" --in outer --slower-than 1h --typical 10 -- actor 'cpu:0 repeat:300{ outer{ b2 } a1 }'
	samples event,addr -G
	sed -i '/context-switches/d' samples
	expect marks "$(tally)" b=60
	expect windows.typical "$(account windows typical)" 30
	expect_text perf.data.windows '"version":2,.*"typical":10}.*"windows":300,"kept":30,"typical":30,'
	expect "lines marked as typical" "$(grep -c '"typical":true' perf.data.windows)" 30
}

schedule tool typical_ignores_samples_and_rhythm
typical_ignores_samples_and_rhythm() {
	record "${marks[@]}" --in outer --slower-than 1h --typical 2 -- actor 'cpu:0 repeat:1000{ outer{ b1 } outer{ } }'
	expect "typical windows" "$(line windows length)" 1000
	# Each of 1,000 fair choices is between the two kinds. This is over 12 standard deviations.
	expect "both kinds were chosen" "$(line windows 'map(select(.samples == 0)) | length | . > 300 and . < 700')" true
}

schedule tool a_slow_window_is_never_typical
a_slow_window_is_never_typical() {
	record "${marks[@]}" --in outer --slower-than 100ms --typical 1 -- actor 'outer{ nap:110000 } repeat:20{ outer{ } }'
	expect windows "$(line windows length)" 21
	expect "wrongly marked" "$(line windows 'map(select((.end_ns - .start_ns < 1e8) != (.typical == true))) | length')" 0
}

schedule tool bad_typical
bad_typical() {
	refused 'add --slower-than' --in outer --windows --typical 5 -- actor a1
	refused "'0' is not a whole number from 1" --in outer --slower-than 1ms --typical 0 -- actor a1
	refused "'1%' is not a whole number" --in outer --slower-than 1ms --typical 1% -- actor a1
}

schedule tool time_of_day_and_each_event
time_of_day_and_each_event() {
	local before=$EPOCHSECONDS

	record -B -N -e page-faults/period=1/ -e minor-faults/period=1,name=again/ -e minor-faults/period=1,name=again/ \
		--in outer --windows -- actor 'outer{ b1 } outer{ b5 }'
	expect version "$(line header .version)" 1
	expect "within the run" "$(line windows "all(.start_unix_ns / 1e9 | . >= $before and . <= $EPOCHSECONDS + 1)")" true
	expect "samples of each event" "$(line windows 'max_by(.start_ns).samples_by_event |
		[."page-faults/period=1/", .again, ."again #3"] | [(unique | length), .[0] >= 5] | @csv')" 1,true
	expect "they add up" "$(line windows 'all(.samples + .blocked_samples == (.samples_by_event | add))')" true
}

# The second thread is runnable throughout, on the CPU that the window's thread needs.
schedule tool sleeping_and_waiting_are_told_apart
sleeping_and_waiting_are_told_apart() {
	record -B -N --in outer --windows -- actor 'cpu:0 outer{ nap:200000 }
		thread{ post:0 spin:400000 } wait:0 outer{ spin:200000 } join'
	expect "they add up" "$(line windows 'all(.sleeping_ns + .waiting_ns == .off_cpu_ns)')" true
	expect "a nap is sleep" "$(line windows 'min_by(.start_ns).sleeping_ns > 1.5e8')" true
	expect "a shared CPU is waited for" "$(line windows 'max_by(.start_ns) | .waiting_ns > 10 * .sleeping_ns')" true
}

schedule tool warnings_stay_with_the_recording
warnings_stay_with_the_recording() {
	record "${marks[@]}" --from outer --to inner --windows -- actor 'repeat:3{ outer{ } } inner{ }'
	expect abandoned "$(line totals .abandoned)" 2
	expect warnings "$(line totals '.warnings | tojson')" "$(jq -c .warnings summary.json)"
	expect_text summary.json 'if requests overlap.*--key'
}
