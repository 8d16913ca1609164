# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The account on stderr, and its JSON.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# An overflow for each "poke" of the actor and for nothing else. QEMU raises the last hit again when
# the kernel steps over a probe, unless the thread has slept in between.
pokes=(-e mem:0x10000000:w:u -c 1 -B -N)

expect_samples() {
	expect "samples kept, dropped and lost" \
		"$(account samples kept) $(account samples dropped) $(account samples lost)" "$*"
}

schedule engine every_overflow_is_counted
every_overflow_is_counted() {
	open_stage
	start "${pokes[@]}" --off -- actor serve
	hear_command
	act 'poke:100 thread{ poke:200 } fork{ poke:17 } join'
	control on
	act 'poke:31 thread{ poke:7 } fork{ poke:5 } join'
	end_actor
	expect_samples 43 317 0
	samples tid
	expect_kept
	expect_text record.err "engine $engine.* 43 kept, 317 dropped, 0 lost"
}

schedule tool json_keys
json_keys() {
	record "${pokes[@]}" --in outer -- actor 'poke:3 repeat:2{ outer{ poke:2 nap:1000 } }'
	expect "the summary" "$(jq -cS '{version, engine, windows, samples, throttled, warnings}' summary.json)" \
		"$(jq -cSn --arg engine "$engine" '{version: 1, $engine, throttled: 0, warnings: [],
			windows: {opened: 2, closed: 2, abandoned: 0, kept: 2},
			samples: {kept: 4, dropped: 3, lost: 0}}')"
}

# overrun SCRIPT: perf is stopped while 2,000 samples go to a buffer of one page, then SCRIPT plays.
overrun() {
	local perf lost

	open_stage
	start "${pokes[@]}" -m 1 --off -- actor serve
	hear_command
	act poke:50
	control on
	perf=$(perf_of "$recorder")
	freeze "$perf"
	act poke:2000
	kill -CONT "$perf"
	act "$1"
	end_actor
	samples tid
	expect_kept
	lost=$(account samples lost)
	expect_that "samples lost" "$lost > 1000"
	expect_samples $(($2 - lost)) 50 "$lost"
	expect_text record.err lost
}

schedule engine lost_samples
lost_samples() { overrun 'nap:200000 poke:10' 2010; }

# The kernel reports a loss with the next record that fits, and here no sample follows.
schedule tool lost_samples_at_the_end
lost_samples_at_the_end() { overrun nap:0 2000; }

schedule system throttled_while_shut
throttled_while_shut() {
	local knob=/proc/sys/kernel/perf_event_max_sample_rate

	# shellcheck disable=SC2064 # the old value, now
	trap "echo $(<$knob) >$knob" EXIT
	echo 500 >$knob
	record -e cpu-clock -c 100000 -B -N --off -- actor spin:300000
	perf report --stats >stats
	expect_text stats ' THROTTLE events: +([1-9][0-9]*)'
	expect_text summary.json "\"throttled\": *${BASH_REMATCH[1]}[^0-9]"
	expect_text err throttl
	expect samples.kept "$(account samples kept)" 0
}

# expect_warning REGEX: on stderr and in the summary.
expect_warning() {
	jq -r '.warnings[]' summary.json >warnings
	expect_text warnings "$1"
	expect_text err "$1"
}

schedule tool warns_if_no_window_opened
warns_if_no_window_opened() {
	record "${marks[@]}" --in inner -- actor 'outer{ a5 }'
	expect_marks ""
	expect_windows 0
	expect_warning 'never.*(call|inlin).*--under'
}

schedule tool warns_if_never_switched_on
warns_if_never_switched_on() {
	record "${marks[@]}" --in outer --off -- actor 'outer{ a5 }'
	expect_marks ""
	expect_warning 'perfgate on'
}

schedule tool output_that_cannot_be_read_back
output_that_cannot_be_read_back() {
	mknod null c 1 3
	record "${pokes[@]}" --in outer -o null -- actor 'poke:3 outer{ poke:2 nap:1000 }'
	expect_samples null 3 0
	expect throttled "$(jq .throttled summary.json)" null
	expect_warning 'not a regular file'
	[ -c null ] || fail "the device was replaced"
}
