# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfgate windows, fold and report, on real recordings.
# shellcheck source=selftests/e2e/viewers.sh
. "${BASH_SOURCE%/*}/viewers.sh"

# A slow machine may have made the recorder warn of its probes' cost, and fold repeats that.
expect_only_recorded_warnings() {
	expect messages "$(<err)" "$(listed '"perfgate: warning: while recording perf.data: " + .totals.warnings[]')"
}

# blocked_time: from each context-switches sample to the return, in a recording of one thread.
blocked_time() {
	perf script --ns --show-switch-events -G -F time,event |
		awk '{ gsub(/[.:]/, "", $1); now = substr($1, length($1) - 12) }
		/context-switches/ { left = now }
		/SWITCH IN/ && left { n += now - left; left = 0 }
		END { printf "%.0f\n", n }'
}

# expect_refused_by_all REGEX
expect_refused_by_all() {
	local viewer

	for viewer in windows fold report; do
		try "$viewer"
		expect_refusal "$1"
		expect "the output of $viewer" "$(<out)" ""
	done
	[ ! -e perf.data.html ] || fail "a page was written"
}

schedule tool windows_counts_the_fast_and_ranks_the_slow
windows_counts_the_fast_and_ranks_the_slow() {
	record "${faults[@]}" --in outer --slower-than 5ms -- actor "repeat:200{ outer{ } } $three"
	expect "windows, twice" "$(listed '.totals | "\(.windows) \([.histogram[][2]] | add)"')" "203 203"
	expect kept "$(listed '.windows | length')" "$(account windows kept)"
	expect "in order" "$(listed '.version == 1 and .windows == (.windows | sort_by(-.wall_ns)) and
		[.windows[].number] == [range(1; .listed + 1)]')" true
	expect "the slowest is in the last bucket" "$(listed '.windows[0] + .totals.percentiles["p99.9"] |
		.from_ns <= .wall_ns and .wall_ns < .below_ns')" true
	view windows --top 2
	expect_text out '^203 windows of --in outer in .* kept for lasting 5.00 ms or more'
	expect_text out 'Approximate percentiles:  p50 '
	expect "the histogram" "$(awk '/#$/ { n += $5 } END { print n }' out)" 203
	expect rows "$(grep -c ' actor$' out)" 2
	expect messages "$(<err)" ""
}

schedule tool the_perf_line_shows_that_window_alone
the_perf_line_shows_that_window_alone() {
	local name number line

	# Two threads of one name run the same code, each while the other's window is open.
	record "${faults[@]}" --in outer --slower-than 5ms -- actor \
		'thread{ outer{ post:0 wait:1 a30 post:0 nap:9000 wait:1 } }
		wait:0 outer{ a70 post:1 wait:0 post:1 nap:9000 } join outer{ a9 nap:9000 }'
	for name in "it's a \$x;*.data" $'\n\xff\'\\.data'; do
		cp perf.data "$name"
		cp perf.data.windows "$name.windows"
		for number in 1 2 3; do
			line=$(listed ".windows[$number - 1].perf_report" -i "$name")
			view windows -i "$name" --window "$number"
			expect "the line" "$(tail -n 1 out)" "  $line"
			bash -c "$line --stdio -n --no-children -g none" >shown 2>report.err
			expect "the samples that perf shows" \
				"$(awk '$1 ~ /%$/ { n += $2 } END { print n }' shown)" \
				"$(listed ".windows[$number - 1] | .samples + .blocked_samples")"
		done
	done
}

schedule tool fold_weighs_by_period
fold_weighs_by_period() {
	local number all

	record_three -e page-faults/period=3,name=thirds/
	view fold
	expect_text err 'folding page-faults only.*another: thirds'
	expect "faults under inner" "$(weight '^actor;.*;do_inner;inner;.*mark ')" 50
	samples event,period -G
	all=$(weight)
	expect "page faults" "$all" "$(grep -c page-faults samples)"
	for number in 1 2 3; do
		view fold --window "$number" --event page-faults
		expect_only_recorded_warnings
		all=$((all - $(weight)))
	done
	expect "weight in no window" "$all" 0
	view fold -e thirds
	expect thirds "$(weight)" $((3 * $(grep -c thirds samples)))
	try fold -e cycles
	expect_refusal "no sampled event 'cycles'.*choose from: page-faults, thirds"
	view report
	drive events
}

schedule tool a_window_of_everyone_has_the_other_threads
a_window_of_everyone_has_the_other_threads() {
	record "${faults[@]}" -e cs --scope all --in outer --slower-than 5ms -- \
		actor 'a5 outer{ thread{ b30 nap:20000 } join } c5'
	view fold
	expect "the thread's marks" "$(weight ';mark ')" 30
	view fold --blocked
	expect_text out ';play_thread;.*nanosleep'
	view windows
	expect_text out 'perf report -i perf.data --time [0-9.,]+$'
}

schedule tool fold_weighs_blocked_stacks_by_time
fold_weighs_blocked_stacks_by_time() {
	record --call-graph dwarf -B -N --in outer --slower-than 5ms -- \
		actor 'nap:30000 outer{ spin:10000 inner{ nap:20000 } } nap:30000'
	view fold --blocked -- --no-inline
	expect_that "the nap" "$(weight ';inner;.*;do_nap;.*schedule') > 0"
	expect "naps" "$(weight ';do_nap;')" "$(weight ';inner;.*;do_nap;')"
	expect "blocked time" "$(weight)" "$(blocked_time)"
}

schedule tool fold_is_the_same_whatever_perf_is_set_to
fold_is_the_same_whatever_perf_is_set_to() {
	record_three
	view fold
	mv out wanted
	expect_text wanted ';main;.*;outer;'
	printf '[call-graph]\norder = caller\n' >.perfconfig
	view fold
	cmp out wanted
}

schedule tool bad_windows_files_are_told_apart
bad_windows_files_are_told_apart() {
	expect_refused_by_all "cannot read 'perf.data': No such file"
	record "${faults[@]}" --in outer -- actor 'outer{ a1 }'
	try windows
	expect_refusal "'perf.data.windows' is missing: .* without windows"
	echo rubbish >perf.data.windows
	expect_refused_by_all "'perf.data.windows' is not a windows file"
	record_three
	mv perf.data.windows first
	expect_refused_by_all "'perf.data.windows' is missing, though"
	sed '1s/"version": *1/"version":3/' first >perf.data.windows
	expect_refused_by_all "is newer than this perfgate: it has version 3"
	sed '3s/"tid"/"kid"/' first >perf.data.windows
	expect_refused_by_all 'is malformed at line 3: "tid"'
	head -c 30 first >perf.data.windows
	expect_refused_by_all "is cut off before the end of its header"
	record_three -o other.data
	cp other.data.windows perf.data.windows
	expect_refused_by_all "does not belong to 'perf.data': its id is [0-9a-f]{16}, and"
	cp first perf.data.windows
	perf record -q -B -N --no-bpf-event -- true
	expect_refused_by_all "does not belong to 'perf.data'.*it belongs to 'perf.data.old'"
	mv perf.data.windows perf.data.old.windows
	expect "windows, after that way out" "$(listed .listed -i perf.data.old)" 3
	view fold
}

schedule tool a_cut_off_file_shows_what_it_has
a_cut_off_file_shows_what_it_has() {
	record_three
	truncate -s $(($(head -n 2 perf.data.windows | wc -c) + 20)) perf.data.windows
	view windows
	expect_text err "warning: 'perf.data.windows' is cut off after 1 window,"
	expect rows "$(grep -c ' actor$' out)" 1
	expect JSON "$(listed '"\(.totals) \(.listed) \(.warnings | length)"')" "null 1 1"
	view fold
	expect weight "$(weight)" "$(listed '.windows[0].samples')"
	view report
	BROWSER_NAME=firefox drive cut_off
}

schedule tool mistyped_viewer_options_are_refused
mistyped_viewer_options_are_refused() {
	local words cause

	record_three
	while IFS='|' read -r words cause; do
		read -ra words <<<"$words"
		try "${words[@]}"
		expect_refusal "$cause"
	done <<-'EOF'
		windows --jsno|did you mean --json
		windows -json|did you mean --json
		windows --json=no|takes no value
		windows perf.data|name the recording with -i
		windows -i|needs a value
		windows -i -|stdin
		windows -i perf.data.windows|not a perf recording
		windows --top 0|not a count
		windows --window 0|no window '0'
		fold --window 4|no window '4': 'perf.data' has 3
		fold --window 1 --window 2|given twice
		fold --window 1 --top 2|give one
		fold --window 1 --label a|give one
		windows --window 1 --by label|give one
		windows --by thread|write --by label
		fold --blocked -e cycles|give one
		fold -- --no-such-option|perf script failed
		report --json|unknown option
	EOF
	view report --help
	expect_text out '-o --output FILE'
	PATH=$bin try fold
	expect_refusal "cannot run perf"
}

schedule tool names_stay_text
names_stay_text() {
	local thread=$'</script>; "\n\e\xff' symbol=$'</script><img src=x onerror=alert(1)><!-- \';\n\n\e[m\xc3 (b)'

	cc -O0 -o named "${BASH_SOURCE%/*}/../targets/odd_names.c"
	objcopy --redefine-sym "odd=$symbol" named
	record "${faults[@]}" --in slow --slower-than 5ms -- ./named "$thread"
	view windows
	expect_text out ' </script>; "\?\?\?'$'\n'
	view fold
	expect_only_recorded_warnings
	expect "the fault" "$(grep -acF ";slow;</script><img src=x onerror=alert(1)><!-- ':???[m? (b) 1" out)" 1
	expect "lines of another thread" "$(grep -avc '^</script>: "???;' out)" 0
	view report
	BROWSER_NAME=firefox drive names '</script>; "␊␛?' "</script><img src=x onerror=alert(1)><!-- ';␊␊␛[m? (b)"
	record "${faults[@]}" --in slow -- ./named "$thread"
	rm -f perf.data.windows
	view report
	drive_timeline names '</script>; "␊␛?' "</script><img src=x onerror=alert(1)><!-- ';␊␊␛[m? (b)"
}

schedule tool a_recording_may_keep_no_window
a_recording_may_keep_no_window() {
	record "${faults[@]}" --in outer --slower-than 1h -- actor 'outer{ a1 }'
	view windows
	expect_text out '^1 window of .*; 0 kept'
	view fold
	expect stacks "$(<out)" ""
	expect_text err "no window was kept"
	view report
	drive empty
}

# Labels, typical windows and overlap

schedule tool labels_choose_and_group_windows
# shellcheck disable=SC2016 # jq's variables
labels_choose_and_group_windows() {
	local viewer

	record "${faults[@]}" --in outer --windows -- actor 'repeat:100{ outer{ a1 } } outer{ b7 } outer{ c20 } outer{ }'
	for viewer in 'windows --by label' 'fold --label a' 'report --label a'; do
		# shellcheck disable=SC2086 # several words
		try $viewer
		expect_refusal "have no labels.*--label VALUE"
	done
	edit . '. + if $n < 100 then { label: "GET /a" } elif $n == 100 then { label: -42 }
		elif $n == 101 then { label: "GET /a", label_cut: true } else { label_unreadable: true } end' \
		'.unreadable_labels = 1'
	view fold --label 'GET*'
	expect "marks of GET" "$(weight ';mark ')" 120
	expect_text err 'label matches 101 of 103 kept windows'
	view fold --label '-4?'
	expect "marks of the number" "$(weight ';mark ')" 7
	view fold --label GET
	expect stacks "$(<out)" ""
	expect "the numbers" "$(listed '.windows[].number' --label -42)" \
		"$(listed '.windows[] | select(.label == -42).number')"
	expect groups "$(listed '[.labels[].count] | sort | join(" ")' --by label)" "1 1 1 100"
	expect "the largest" \
		"$(listed '.labels[] | select(.count == 100) | [.total_ns, .percentiles_ns[], .max_ns] | @text' --by label)" \
		"$(listed '[.windows[] | select(.label == "GET /a" and (.label_cut | not)).wall_ns] | sort
			| [add, .[49, 89, 98, 99, 99]] | @text')"
	view windows --by label
	expect_text out '1 unreadable label.*By label, over the 103 kept windows:'
	expect rows "$(grep -cE '^ +(100 .* "GET /a"|1 .* (-42|"GET /a" \(cut\)|\(unreadable\)))$' out)" 4
	view windows --by label --top 1
	expect_text out 'and 3 more'
	view report --label -42
	drive labelled -42
}

schedule tool labels_stay_text_and_private
labels_stay_text_and_private() {
	local label='"</script><img src=x onerror=alert(1)>\u001b[2J\r\n\u0000\u007f\u009b\u202e\u2028é\"\\ end"'
	local shown='"</script><img src=x onerror=alert(1)>\x1b[2J\x0d\n\x00\x7f\u{9b}\u{202e}\u{2028}é\"\\ end"'

	record_three
	umask 022
	view report
	expect "the mode without labels" "$(stat -c %a perf.data.html)" 644
	edit . ".label = $label" ".warnings = [${label/\\u0000}]"
	view windows
	expect rows "$(grep -cF " $shown" out)" 3
	mv out all
	view windows --by label
	expect groups "$(grep -cF " $shown" out)" 1
	cat out >>all
	view windows --json --label '</script>*end'
	expect "labels in JSON" "$(jq "[.windows[] | select(.label == $label)] | length" out)" 3
	cat out >>all
	view fold
	cat err >>all
	expect "lines that could steer a terminal" "$(sed 's/é//g' all | LC_ALL=C grep -ac $'[^ -\x7f]')" 0
	view report
	expect "the mode with labels" "$(stat -c %a perf.data.html)" 600
	drive labelled "$shown"
	rm perf.data.html
	chmod 644 perf.data
	chmod 640 perf.data.windows
	view report
	expect "the mode of a shared recording's page" "$(stat -c %a perf.data.html)" 640
}

schedule tool a_label_may_be_no_utf8
a_label_may_be_no_utf8() {
	cc -o words "${BASH_SOURCE%/*}/../targets/label_words.c"
	record "${faults[@]}" --app --windows -- ./words $'a\xff\xc3\e[m\xed\xa0\x80\x9b\nz'
	view windows --label 'a*z'
	expect rows "$(grep -cF ' "a??\x1b[m????\nz"' out)" 1
	expect JSON "$(listed '.windows[].label')" $'a??\e[m????\nz'
}

schedule tool typical_windows_are_never_mixed_in
# shellcheck disable=SC2016 # jq's variables
typical_windows_are_never_mixed_in() {
	record_three
	try fold --typical
	expect_refusal "has no typical windows"
	edit '.version = 2 | .typical = 10' '.label = 1 | .typical = ($n == 1)' '.typical = 1'
	view windows
	expect_text out '; 2 kept for lasting 5.00 ms or more, and 1 as typical.*1 typical window is left out'
	expect rows "$(grep -c ' actor ' out)" 2
	expect "slow and typical, by label" \
		"$(listed '.labels[].count' --by label) $(listed '.labels[].count' --by label --typical)" "2 1"
	view windows --typical
	expect_text out $'\n +3 [^\n]* actor \\(typical\\) 1\n'
	view fold
	expect "slow marks" "$(weight ';mark ')" 87
	expect_text err '1 typical window is left out'
	view fold --typical
	expect "typical marks" "$(weight ';mark ')" 40
	view fold --window 3
	expect_text err 'Only typical windows are shown: 1 in 10'
	view report
	drive says 'Against window 3' '2 windows' "$(listed '[.windows[].samples] | add') samples"
	view report --typical
	drive says 'Only typical windows' 'Window 3' 'actor (typical)'
}

schedule tool readers_tell_the_story_of_a_window
readers_tell_the_story_of_a_window() {
	record "${faults[@]}" -e page-faults/period=3,name=thirds/ --in outer --windows -- actor 'outer{ a1 }'
	edit '. + { version: 2, start_unix_ns: 86399000000000, lower_bounds: true, period_ns: 250000 }' \
		'. + { start_unix_ns: 86400000123000, end_ns: (.start_ns + 9000000), key: "0x7f12345678",
			on_cpu_ns: 1000000, off_cpu_ns: 8000000, sleeping_ns: 5000000, waiting_ns: 3000000,
			samples_by_event: { "page-faults": 31, thirds: 11 } }' \
		'. + { abandoned: 4, warnings: ["it went badly\n  try again"] }'
	export TZ=UTC
	view windows
	expect_text out '; 4 abandoned.*began at 1970-01-01 23:59:59.000000 \+0000'
	expect_text out 'lower bounds, good to 250 us. Only the calls that a sample saw.*whatever its thread did'
	expect_text out $'The recorder warned: it went badly\n  try again.*of all the calls seen:  p50 >='
	expect_text out 'SLEEPING +CPU WAIT page-faults +thirds BLOCKED'
	expect_text out ' 1970-01-02 00:00:00.000123 +>=9.00 ms +1.00 ms +8.00 ms +5.00 ms +3.00 ms +31 +11 '
	TZ=UTC-2 view windows
	expect_text out '[0-9]{6} 02:00:00.000123 '
	expect JSON "$(listed '[.lower_bounds, .period_ns, .totals.abandoned, (.totals.warnings | length),
		(.windows[0] | .key, .waiting_ns, .samples_by_event.thirds)] | join(" ")')" \
		"true 250000 4 1 0x7f12345678 3000000 11"
	view fold
	expect_text err 'while recording perf.data: it went badly.*whatever its thread did meanwhile'
	view report
	expect_no_text perf.data.html 7f12345678
	drive says 'it went badly' 'lower bounds' 'whatever its thread did' '≥ 9 ms' '11 samples of thirds' \
		'5 ms sleeping, 3 ms waiting for a CPU' '1970-01-02 00:00:00.000123 +0000'
}

# Pairs of a window and a sample would take gigabytes.
schedule tool overlap_costs_linear_memory
# shellcheck disable=SC2016 # jq's variables
overlap_costs_linear_memory() {
	local all

	record "${faults[@]}" -m 16M --in outer --windows -- actor 'outer{ repeat:2000{ a5 nap:20 } }'
	view fold
	all=$(weight)
	cut_up 65536 '0.5 / 65536' 0.51 '{ start_ns, end_ns, pid, tid, thread, on_cpu_ns, off_cpu_ns, samples,
		blocked_samples, outcome, label: $n, key: "0x\($n)", everyone: ($n % 4 == 0) }'
	# AddressSanitizer reserves terabytes, so it must keep the limit itself.
	if [[ $(ldd "$(type -P perfgate)") == *libasan* ]]; then
		via=(env ASAN_OPTIONS="$ASAN_OPTIONS:quarantine_size_mb=16:hard_rss_limit_mb=512")
	else
		via=(prlimit --data=$((128 << 20)))
	fi
	view fold
	expect "the weight of all" "$(weight)" "$all"
	view windows --by label
	expect_text out 'and 65526 more'
	view report
	expect_that "bytes of the page for each window" "$(stat -c %s perf.data.html) / 65536 < 500"
	drive says '65,536 windows' "$(sed -E 's/[0-9]{3}$/,&/' <<<"$all") page-faults"
}

# Recordings without windows

schedule tool fold_takes_a_gated_recording_without_windows
fold_takes_a_gated_recording_without_windows() {
	local words

	record "${faults[@]}" --in outer -- actor 'a9 outer{ a30 inner{ b50 } } thread{ outer{ c7 } } join'
	view fold
	expect messages "$(<err)" ""
	expect "marks, those under inner, and the thread's" \
		"$(weight ';mark ') $(weight ';inner;.*;mark ') $(weight ';play_thread;.*;mark ')" "87 50 7"
	expect_periods page-faults
	for words in 'fold --window 1' 'fold --top all' 'report --top 5' 'fold --label a' 'report --typical'; do
		read -ra words <<<"$words"
		try "${words[@]}"
		expect_refusal "${words[1]} chooses among windows, but 'perf.data' was recorded without"
	done
	view fold -- --comms nobody
	expect_text err "shows no samples.*check its options"
	try fold --blocked
	expect_refusal "has no blocked stacks.*--switch-events"
	try report -o perf.data
	expect_refusal "part of a recording"
	[ ! -e perf.data.html ] || fail "a page was written"
}

schedule tool fold_takes_what_perf_records
fold_takes_what_perf_records() {
	local event words script='a30 thread{ b20 } nap:1000 spin:5000 join'

	while read -r event words; do
		read -ra words <<<"$words"
		rm -rf perf.data
		record_plain "${words[@]}" -- actor "$script"
		view fold -e "$event"
		expect_no_text err "made no sense"
		expect_periods "$event"
	done <<-'EOF'
		cpu-clock -e cpu-clock -c 100000 --call-graph dwarf
		page-faults -e page-faults -g -z
		page-faults -e page-faults -c 3 -g --threads
		page-faults -e page-faults -c 1 --per-thread
		page-faults -e {cpu-clock,page-faults}:S -c 100000 --per-thread
		cs -e cs -g
	EOF
	record_plain "${faults[@]}" -o - -- actor "$script" >perf.data
	view fold
	expect_periods page-faults
	record_plain "${faults[@]}" -e page-faults -- actor a1
	view fold
	expect_text err "more than one event named page-faults"
	perf stat record -o - -e page-faults -- true >perf.data 2>stat.err
	try fold
	expect_refusal "has no sampled event"
	perf stat record -e page-faults -- true 2>stat.err
	try fold
	# perf 7.3 cannot read the file that it has just written.
	if perf evlist &>listed; then
		expect_refusal "has no sampled event"
	else
		expect_refusal "HEADER_COMPRESSED.*perf evlist failed"
	fi
}

schedule tool blocked_time_needs_no_windows
blocked_time_needs_no_windows() {
	record_plain "${faults[@]}" -e context-switches/period=1/ --switch-events -- \
		actor 'a5 inner{ nap:20000 } nap:30000'
	view fold --blocked
	expect "blocked time" "$(weight)" "$(blocked_time)"
	view report
	drive_timeline blocked
}

schedule tool a_recording_may_lack_times_and_callers
a_recording_may_lack_times_and_callers() {
	record_plain -e page-faults -c 1 --per-thread -- actor a30
	view fold
	expect_text err "has no call graphs"
	expect marks "$(weight '^actor;mark ')" 30
	view report
	drive_timeline untimed
}

schedule tool a_recording_may_have_no_sample
a_recording_may_have_no_sample() {
	record "${faults[@]}" --in outer -- actor a5
	view fold
	expect stacks "$(<out)" ""
	expect_text err "no samples in 'perf.data'"
	view report
	drive_timeline empty
}

schedule tool progress_shows_on_a_terminal_only
progress_shows_on_a_terminal_only() {
	record "${marks[@]}" -g --in outer -- actor 'outer{ b3 }'
	mkdir slow
	# shellcheck disable=SC2016 # the script expands these
	printf '#!/bin/sh\n[ "$1" != script ] || sleep 0.6\nexec %s "$@"\n' "$(command -v perf)" >slow/perf
	chmod +x slow/perf
	PATH=$PWD/slow:$PATH
	script -qefc 'perfgate fold >folded' terminal </dev/null >/dev/null
	expect_text terminal $'perfgate: records unwound and named by perf: [0-9]+\r\r\e\\[K'
	expect_text folded ';outer;'
	perfgate fold >folded 2>err
	expect_no_text err 'records unwound'
}
