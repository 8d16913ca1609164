# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfgate diff, and what the readers do for it: ranges of durations, PMUs and perf inject.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

faults=(-e page-faults -c 1 -g -B -N)
# A call with this nap in it is slow. Only a stall makes another that long.
threshold_ms=$((100 * patience))
nap_us=$((threshold_ms * 1100))

succeeds() {
	try "$@"
	expect "the status of perfgate $*" "$status" 0
}

# compared FILTER [ARGUMENT...]: jq's answer on the comparison.
compared() {
	succeeds diff --json --top all "${@:2}"
	jq -r "$1" out
}

leader='.tables[0].functions[0] | "\(.name) \(.added)"'
# The weight of the marks in the folded stacks in the file out.
folded_marks() { awk '/;mark / { n += $NF } END { print n + 0 }' out; }

# record_detours OPTION...: 5 of 500 calls take 200 more faults, and sleep.
record_detours() {
	record "${faults[@]}" --slower-than "${threshold_ms}ms" --typical 5 "$@" -- \
		detour 500 0 200 0 "$nap_us"
	[ "$(compared .after.calls)" -le 5 ] || stalled "a call with no nap in it was slow"
}

schedule tool the_detour_leads_with_its_cost
the_detour_leads_with_its_cost() {
	record_detours --in handle
	# A page that the kernel moves or reclaims meanwhile costs one more fault.
	[ "$(compared '.tables[0].all | .before.total <= 2 and .after.total <= 202')" = true ] ||
		stalled "the calls took faults that they did not ask for"
	expect "the first row" "$(compared "$leader")" "detour 200"
	expect "the function that both paths call" "$(compared '.tables[0].functions[1] |
		"\(.name) \(.before.sampled.self) \(.after.sampled.self) \(.too_few_samples)"')" \
		"touch 2 202 false"
	expect "its variance, from 1000 samples in 5 calls and one in the rest" \
		"$(compared '(.tables[0].functions[0].standard_error | . * .) -
			1000 / 25 - 1 / .before.calls / .before.calls | fabs < 1e-9')" true
	# Not among the blocked time: a call can be preempted in any function.
	expect "ancestors" "$(compared '[.tables[0].functions[].name] |
		. - (. - ["main", "handle", "route"]) | length' -i perf.data)" 0
	expect "the nap" "$(compared ".tables[1].functions | map(select(.name == \"detour\"))[0] |
		.added >= ${nap_us}000 * 0.99" perf.data)" true
	succeeds diff --top 1 -- --no-inline
	expect_text out 'SLOW +perf.data: 5 slow calls of 500; mean '
	expect_text out $'FUNCTION\n +\\+200 +0 +0 +200  detour\nand [0-9]+ more'
}

schedule tool the_detour_leads_with_one_probe
the_detour_leads_with_one_probe() {
	faults=(-e cpu-clock -F 997 -e page-faults/period=1/ -g -B -N)
	record_detours --under handle
	expect "the first row" "$(compared "$leader" -e page-faults/period=1/)" "detour 200"
	succeeds diff
	expect_text err 'comparing cpu-clock only'
	expect_text out 'mean >=.*lower bounds.*cpu-clock and blocked time, for each call'
}

schedule tool two_recordings_are_compared
two_recordings_are_compared() {
	record "${faults[@]}" --in handle --windows -o before -- detour 200 0 300 0 0
	record "${faults[@]}" --in handle --windows -o after -- detour 400 0 100 0 0
	expect "for each call" "$(compared '.tables[0].functions[0] | "\(.name) \(.added)"' before after)" "touch -2"
	expect warnings "$(jq '.warnings | map(select(startswith("while") | not)) | length' out)" 0
	record "${faults[@]}" --under handle -o under -- detour 200 0 0 0 0
	perf record -q --no-bpf-event "${faults[@]}" -o plain -- detour 100 0 0 0 0
	record "${faults[@]}" --under handle -o more -- detour 200 0 100 0 0
	expect "in all" "$(compared "$leader" under more)" "detour 200"
	expect shares "$(compared '.tables[0] | .functions[0].after.share * .all.after.total | round' under more)" 200
	succeeds diff plain more
	expect_text out 'no calls to divide by.*SHARE'
	try diff before under
	expect_refusal "'before' has calls to divide its samples by, but 'under' has no windows"
	perf record -q --no-bpf-event -B -N -e minor-faults -g -o minor -- true
	try diff minor under
	expect_refusal "no event in common: 'minor' has minor-faults, and 'under' has page-faults"
	perf record -q --no-bpf-event -B -N -e page-faults -c 1 -o flat -- true
	succeeds diff flat under
	expect_text err "'flat' has no call graphs, so only the SELF"
}

# set_durations: the windows keep their samples, and in order of time last 1 s, 2 s and so on.
# Each must have a thread of its own.
set_durations() {
	# shellcheck disable=SC2016 # jq's variables
	jq -cs '.[0], (.[1:-1] | sort_by(.start_ns) | keys[] as $n | .[$n]
		| .end_ns = .start_ns + ($n + 1) * 1000000000 | .label = $n % 2), .[-1]' \
		perf.data.windows >edited
	mv edited perf.data.windows
}

schedule tool durations_choose_windows
durations_choose_windows() {
	local own='.tables[0].functions[] | select(.name == "mark") | "\(.before.sampled.self) \(.after.sampled.self)"'

	record "${faults[@]}" --in outer --windows -- actor 'thread{ outer{ a1 } } join
		thread{ outer{ a10 } } join thread{ outer{ inner{ a100 } } } join thread{ outer{ inner{ a300 } } } join'
	set_durations
	succeeds fold --slower-than 2s --faster-than 4 s
	expect "marks from 2 s and below 4 s" "$(folded_marks)" 110
	expect_text err '--slower-than 2.00 s and --faster-than 4.00 s match 2 of 4 kept windows'
	succeeds windows --json --faster-than 3s --top 1
	expect "the slowest below 3 s" "$(jq -c '[.matching, .windows[].number]' out)" "[2,3]"
	succeeds report --slower-than 4s
	expect_text err 'with 1 window;'
	expect "against the others" "$(compared "$own" --slower-than 3s)" "5.5 200"
	expect "with one label" "$(compared "$own" --slower-than 3s --label 1)" "10 300"
}

schedule tool unlike_things_are_not_compared_in_silence
unlike_things_are_not_compared_in_silence() {
	local words cause

	record "${faults[@]}" --in outer --slower-than 1ms -o slow -- actor 'outer{ a1 nap:3000 }'
	record "${faults[@]}" --in inner --slower-than 2ms --typical 9 -o other -- actor 'inner{ twin{ a1 } nap:3000 }'
	record "${faults[@]}" --in outer --windows -o every -- actor 'outer{ a1 }'
	record "${faults[@]}" --in outer -- actor 'outer{ a1 }'
	while IFS='|' read -r words cause; do
		read -ra words <<<"$words"
		try "${words[@]}"
		expect_refusal "$cause"
	done <<-'EOF'
		diff|has no windows.*--typical N
		diff slow|has no typical windows.*--typical N
		diff other|kept no typical window.*below 9
		diff other --typical|with themselves
		diff every|every window of 'every' is chosen.*--slower-than
		diff slow other --slower-than 1h|'slow' has no slow window that matches
		diff slow other -e cycles|no event cycles in common
		diff slow other every|third recording
		diff -i slow other|both name a recording
		diff slow missing|cannot read 'missing'
		fold --slower-than 1ms|chooses among windows
		fold -i slow --slower-than 5|needs one unit
		fold -i slow --slower-than 2ms --faster-than 2ms|both slower and faster
		fold -i slow --window 1 --faster-than 1s|give one
	EOF
	sed -i '1s/"version": *1/"version":2,"lower_bounds":true,"period_ns":1000/' slow.windows
	succeeds diff slow other
	expect_text err 'triggers differ.*--in outer.*--in inner.*thresholds differ.*1.00 ms.*2.00 ms'
	expect_text err "those in 'other' are exact"
	expect_text out $'\\+[0-9]\\? [^\n]* (do_)?twin\n.*\\? too few samples to tell'
	succeeds diff slow other --slower-than 2ms
	expect_no_text err 'thresholds differ'
}

schedule tool one_event_on_several_pmus_is_added_up
one_event_on_several_pmus_is_added_up() {
	record -g -B -N -c 1 -e page-faults/name=cpu_atom.cycles.u/ \
		-e minor-faults/name=cpu_core.cycles.u/ -e page-faults/name=other/ --in outer --windows -- \
		actor 'outer{ a30 }'
	# perf takes no slash in a name.
	LC_ALL=C sed -i 's|\.cycles\.u|/cycles/u|g' perf.data perf.data.windows
	succeeds fold
	expect "marks on both" "$(folded_marks)" 60
	expect_text err 'folding cycles:u only.*another: other'
	succeeds fold -e cpu_core/cycles/u
	expect "marks on one" "$(folded_marks)" 30
	succeeds windows
	expect_text out 'cycles:u +other BLOCKED'
	expect "the columns" "$(awk '$NF == "actor" { print $(NF - 4) / $(NF - 3) }' out)" 2
	succeeds report
	expect_text perf.data.html '"events":\["cycles:u","other"\]'
	expect "in diff" "$(compared '.tables[0].event' perf.data perf.data)" cycles:u
}

schedule tool what_perf_inject_wrote_is_accepted
what_perf_inject_wrote_is_accepted() {
	local option script='a3 outer{ a30 thread{ outer{ b7 nap:2000 } } join } outer{ }'

	record "${faults[@]}" --scope all --in outer --windows -o other -- actor "$script"
	record "${faults[@]}" --in outer --windows -- actor "$script"
	succeeds fold --top 2
	mv out wanted
	for option in -b --jit; do
		perf inject "$option" -i perf.data -o "with$option" 2>inject.err
		succeeds fold --top 2 -i "with$option"
		expect_text err "using 'perf.data.windows'"
		cmp out wanted
	done
	perf inject -b -i other -o other-b 2>inject.err
	succeeds windows -i other-b
	expect_text err "using 'other.windows'"
	mkdir apart
	mv with--jit apart
	sed '2s/"tid"/"kid"/' perf.data.windows >apart/bad.windows
	succeeds fold -i apart/with--jit
	expect_text err "'apart/bad.windows' may hold this recording's windows, but it is malformed at line 2"
	mv with-b perf.data
	succeeds fold --top 2
	cmp out wanted
	cp perf.data.windows other-b.windows
	cp other.windows perf.data.windows
	for option in perf.data other-b; do
		try fold -i "$option"
		expect_refusal "does not belong to '$option'"
	done
}

# Pairs of a window and a sample would take 300 MB, and make a page of 69 MB.
schedule tool many_threads_cost_linear_memory
many_threads_cost_linear_memory() {
	record "${faults[@]}" --scope all --in outer --windows -- crowd 600
	# AddressSanitizer reserves terabytes, so it must keep the limit itself.
	if [[ $(ldd "$(type -P perfgate)") == *libasan* ]]; then
		via=(env ASAN_OPTIONS="$ASAN_OPTIONS:quarantine_size_mb=16:hard_rss_limit_mb=256")
	else
		via=(prlimit --data=$((96 << 20)))
	fi
	succeeds fold
	expect marks "$(folded_marks)" 600
	succeeds report
	expect_that "bytes of the page for each thread" "$(stat -c %s perf.data.html) / 600 < 3000"
}
