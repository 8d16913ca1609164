# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --slower-than and --windows.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# A window with a lull in it is slow. Only a stall makes another that long.
slower=(--slower-than "$((600 * patience))ms")
lull=nap:$((620000 * patience))

# How many kept windows lasted as long as the threshold, which is not 0.
truly_slow() {
	awk -F '[:,]' 'NR == 1 { sub(/.*"slower_than_ns":/, ""); threshold = $0 + 0 }
		/"outcome"/ && !/"inherited"/ { n += threshold && $4 - $2 >= threshold }
		END { print n + 0 }' perf.data.windows
}

# expect_slow TALLY KEPT: the marks, the number of kept windows, and that every count agrees.
expect_slow() {
	[ "$(truly_slow)" -le "$2" ] || stalled "a window with no lull in it was slow"
	samples event,addr -G
	expect_kept
	sed -i '/context-switches/d' samples
	expect marks "$(tally)" "$1"
	expect "windows.kept" "$(account windows kept)" "$2"
	expect "lines of windows" "$(grep outcome perf.data.windows | grep -vc inherited)" "$2"
	expect_text perf.data.windows "\"windows\":$(account windows opened),\"kept\":$2,"
}

# of_windows JQ: over the array of windows.
of_windows() { jq -rs "map(select(.outcome)) | $1" perf.data.windows; }

schedule engine keeps_slow_windows_whole
keeps_slow_windows_whole() {
	record "${marks[@]}" --in outer "${slower[@]}" -- actor "repeat:50{ outer{ a2 } a1 }
		thread{ outer{ b3 post:0 $lull b4 } a1 } wait:0 repeat:50{ outer{ a2 } } join"
	expect_slow b=7 1
	expect_windows 101
	expect_that "samples.discarded" "$(account samples discarded) >= 200"
	expect_text perf.data.windows '"thread":"actor"'
}

schedule tool scope_all
scope_all() {
	record "${marks[@]}" --in outer --scope all "${slower[@]}" -- \
		actor "outer{ thread{ a2 } join } outer{ b1 fork{ c2 } thread{ d3 outer{ d1 } } join $lull } a1"
	expect_slow "b=1 c=2 d=4" 1
}

schedule kernel every_kind_of_trigger
every_kind_of_trigger() {
	record "${marks[@]}" "${slower[@]}" --from syscall:1010 --to inner --app --bpf "$bin/obedient.bpf.o" \
		--in syscall:clock_nanosleep -- actor "
		thread{ syscall:1010 a1 inner{ } syscall:1010 b1 $lull inner{ } a1 }
		thread{ app_begin a1 app_end app_begin c2 $lull app_end a1 }
		thread{ syscall:1001 a1 syscall:1000 syscall:1001 d3 $lull syscall:1000 a1 } join"
	expect_slow "b=1 c=2 d=3" 6
}

schedule tool shared_windows
shared_windows() {
	record "${marks[@]}" "${slower[@]}" --scope all --from outer --to inner --app -- actor "
		app_begin a1 app_end thread{ outer{ b1 } } join $lull c2 thread{ inner{ a1 } } join
		app_begin fork{ d3 $lull app_end } join a1"
	expect_slow "b=1 c=2 d=3" 2
}

schedule system kernel_function_and_every_cpu
kernel_function_and_every_cpu() {
	record "${marks[@]}" "${slower[@]}" -a --scope all --in "kernel:${sys}_readv" --from outer --to inner -- \
		actor "outer{ a1 } inner{ } outer{ b1 } fork{ cpu:1 c2 } join $lull inner{ a1 }"
	expect_slow "b=1 c=2" 1
}

schedule tool open_at_the_end
open_at_the_end() {
	start_target serve
	attach --in outer "${slower[@]}" -p "$target"
	act "thread{ outer{ b2 $lull b1 post:0 wait:1 } } wait:0 thread{ outer{ a2 post:0 wait:1 } } wait:0"
	detach
	expect_slow b=3 1
	expect outcome "$(of_windows '.[0].outcome')" open
}

schedule tool a_child_shares_its_parents_window
a_child_shares_its_parents_window() {
	record "${marks[@]}" --in outer "${slower[@]}" -- actor "outer{ b1 fork{ c2 $lull } join } outer{ fork{ a1 } join }"
	expect_slow "b=1 c=2" 1
	expect inherited "$(of_windows 'map(select(.inherited)) | length')" 1
}

schedule tool windows_keeps_all
windows_keeps_all() {
	record "${marks[@]}" -m 16M --in outer --windows -- actor 'repeat:4{ thread{ repeat:5000{ outer{ b1 } a1 } } } join'
	expect_slow b=20000 20000
	expect "windows without their sample" "$(of_windows 'map(select(.samples == 0)) | length')" 0
	expect "samples in windows" "$(of_windows 'map(.samples + .blocked_samples) | add')" "$(account samples kept)"
}

schedule engine waiting_shows_as_blocked
waiting_shows_as_blocked() {
	record -B -N --in outer "${slower[@]}" -- actor "outer{ nap:1000 } outer{ $lull }"
	samples event,ip,sym
	expect_text samples 'context-switches.*do_nanosleep.*outer'
	[[ $(<perf.data.windows) =~ \"on_cpu_ns\":([0-9]+),\"off_cpu_ns\":([0-9]+) ]]
	expect_that "time off the CPU" "${BASH_REMATCH[2]} > 600000000 && ${BASH_REMATCH[1]} > 0"
}

schedule kernel in_a_pid_namespace
in_a_pid_namespace() {
	via=(unshare --pid --fork --mount-proc)
	record "${marks[@]}" --in outer "${slower[@]}" -- actor "outer{ a1 } thread{ outer{ b2 $lull } } join"
	expect_slow b=2 1
}

schedule tool five_slow_calls_with_their_beginnings
five_slow_calls_with_their_beginnings() {
	local surely maybe start end tid with_prologue=0

	record --in request --slower-than 40ms -- calls 40000 500 1000 5 50000
	read -r surely maybe <out
	expect_windows 505
	expect_that "windows kept" "5 <= $surely && $surely <= $(account windows kept) && $(account windows kept) <= $maybe"
	while read -r start end tid; do
		samples ip,sym -G -i perf.data --time "${start:0:-9}.${start: -9},${end:0:-9}.${end: -9}" --tid "$tid"
		# The prologue is over long before the call is known to be slow.
		with_prologue=$((with_prologue + ($(grep -c prologue samples || true) > 0)))
	done < <(sed -n 's/^{"start_ns":\([0-9]*\),"end_ns":\([0-9]*\),.*"tid":\([0-9]*\).*/\1 \2 \3/p' perf.data.windows)
	expect "windows with their beginning" "$with_prologue" 5
}

schedule tool perf_reads_the_file
perf_reads_the_file() {
	record --in request --slower-than 20ms --call-graph dwarf -- calls 20000 10 1000 3 30000
	perf report --stdio --header -g none --time 0%-100% >shown 2>report.err
	expect_text shown "Samples: [0-9]+ +of event '(cpu-clock|task-clock|cycles)'.* main"
	expect_text shown 'time of first sample : [1-9]'
	expect_no_text report.err 'out of order|[Ff]ailed'
	perf buildid-list >ids
	expect_text ids "$(readelf -n "$bin/calls" | awk '/Build ID/ { print $3 }') $bin/calls"
	perf annotate --stdio -s lengthy >annotated
	expect_text annotated '[1-9][0-9]*\.[0-9]{2} +: +[0-9a-f]+:'
}

schedule system tracepoint_formats engine_is patch module
tracepoint_formats() {
	record -B -N -e syscalls:sys_enter_newuname --in outer "${slower[@]}" -- actor "outer{ uname:a2 } outer{ uname:b3 $lull }"
	samples event,trace -G
	expect "calls with their argument" "$(grep -c 'sys_enter_newuname: name: 0x1b' samples)" 3
	expect_no_text samples 'name: 0x1a'
}

has_windows() { [ -e perf.data.windows ] && [ "$(grep -c outcome perf.data.windows)" = "$1" ]; }

sieve_of() { pgrep -x -P "$1" gate-sieve; }

schedule tool sigkill_of_perfgate_leaves_whole_files
sigkill_of_perfgate_leaves_whole_files() {
	local sieve

	start_actor --in outer "${slower[@]}"
	sieve=$(sieve_of "$recorder")
	act "outer{ a1 } outer{ b2 $lull }"
	kill -KILL "$recorder"
	eventually ended "$sieve"
	samples addr -G
	expect marks "$(tally)" b=2
	expect_text perf.data.windows '"windows":2,"kept":1'
}

schedule tool sigkill_of_everything_leaves_what_was_kept
sigkill_of_everything_leaves_what_was_kept() {
	start_actor --in outer "${slower[@]}"
	act "outer{ a1 } outer{ b2 $lull }"
	eventually has_windows 1
	kill -KILL "$(sieve_of "$recorder")"
	tell end
	finish 125
	expect_text record.err 'was killed'
	samples addr -G
	expect marks "$(tally)" b=2
	expect_no_text perf.data.windows totals
}

schedule tool a_full_disk_leaves_what_was_kept
a_full_disk_leaves_what_was_kept() {
	mkdir disk
	# shellcheck disable=SC2016 # the inner shell expands these
	via=(unshare --mount sh -c 'mount -t tmpfs -o size=256k none disk; "$@"; s=$?; cp disk/* .; exit $s' sh)
	start_actor --in outer --windows -o disk/perf.data
	act 'outer{ b2 }'
	eventually grep -qs outcome "/proc/$recorder/root$PWD/disk/perf.data.windows"
	act 'outer{ c20000 }'
	eventually grep -q 'No space left' record.err
	tell end
	finish 125
	samples addr -G
	expect_kept
	expect_text <(tally) '^b=2( c=|$)'
}

schedule tool held_samples_spill
held_samples_spill() {
	record -e page-faults -c 1 -d -B -N -m 128M --call-graph dwarf,65528 --in outer --slower-than "$((3 * patience))s" -- \
		actor "outer{ b1000 nap:$((3000000 * patience)) }"
	expect_slow b=1000 1
	grep -q 'spilled to disk' err || stalled "no sample came while its window was young"
	expect "files left" "$(echo perf.data*)" "perf.data perf.data.windows"
}

schedule tool lost_samples_are_counted
lost_samples_are_counted() {
	local perf

	start_actor --in outer --windows -m 1
	perf=$(perf_of "$recorder")
	freeze "$perf"
	act 'outer{ b1000 }'
	kill -CONT "$perf"
	end_actor
	expect_that lost "$(account samples lost) > 800"
	expect_text perf.data.windows "\"lost_samples\":$(account samples lost),"
}

schedule tool lost_windows_are_counted
lost_windows_are_counted() {
	local sieve

	start_actor --in syscall:1010 --windows
	sieve=$(sieve_of "$recorder")
	freeze "$sieve"
	act 'repeat:150000{ syscall:1010 }'
	kill -CONT "$sieve"
	end_actor
	expect "windows kept and lost" "$(($(account windows kept) + $(account windows lost)))" 150000
	expect_text summary.json 'records? of slow windows'
}

schedule tool live_line
live_line() {
	open_stage
	script -qefc "perfgate record --in outer --windows -- actor serve" terminal </dev/null >/dev/null &
	hear
	act 'outer{ } outer{ }'
	eventually grep -q 'perfgate: 2 windows, 2 kept, 0.0 MB' terminal
	tell end
	wait $!
}

schedule tool old_files_are_kept
old_files_are_kept() {
	echo data >perf.data
	echo windows >perf.data.windows
	echo older | tee perf.data.old >perf.data.old.windows
	printf '#!/no/such/interpreter\n' >broken
	chmod +x broken
	try_record --in syscall:write --windows -- ./broken
	expect "after a failed start" "$status $(cat perf.data* | xargs)" "127 data older older windows"
	try_record -- ./broken
	expect "after a plain one" "$status $(cat perf.data* | xargs)" "127 data older older windows"
	record --in outer --windows -- actor a1
	expect "old files" "$(cat perf.data.old perf.data.old.windows | xargs)" "data windows"
}

schedule tool durations_as_people_type_them
durations_as_people_type_them() {
	local typed

	for typed in 5ms '5 ms' 0.005s 5000us 5000µs; do
		record -B -N --in syscall:1010 --slower-than "$typed" -- true
		expect_text perf.data.windows '"slower_than_ns":5000000,'
	done
	record -B -N --in syscall:1010 --slower-than 10 m true
	expect_text perf.data.windows '"slower_than_ns":600000000000,'
	refused 'ns, us, ms, s, m or h' --in outer --slower-than 5 -- actor
}

schedule tool what_cannot_work
what_cannot_work() {
	local option

	for option in -z --aio --mmap-flush=1M --overwrite --switch-output --timestamp-filename --threads --max-size=1M -kraw --no-timestamp; do
		refused 'slower-than cannot work with' --in outer --slower-than 1s "$option" -- actor
	done
	refused 'overwrites its buffer' --in outer --windows -e cpu-clock/overwrite/ -- actor
	refused 'not a regular file' --in outer --windows -o /dev/null -- actor
	try attach --windows --in outer $$
	expect_refusal 'attach cannot keep windows'
	refused 'needs windows to time' --windows -- touch started
	refused 'would both write' --in outer --windows --summary perf.data.windows -- actor
}

# Its pings are what make perf send samples soon.
schedule tool a_stopped_perfgate_loses_nothing_in_silence
a_stopped_perfgate_loses_nothing_in_silence() {
	start_actor --in syscall:1010 --in outer --windows
	freeze "$recorder"
	act 'outer{ b5 } repeat:220{ repeat:1000{ syscall:1010 } nap:3000 } nap:200000'
	kill -CONT "$recorder"
	end_actor
	samples addr -G
	[ "$(tally)" = b=5 ] || expect_text summary.json 'kept windows may lack samples'
	expect "samples discarded" "$(account samples discarded)" 0
}
