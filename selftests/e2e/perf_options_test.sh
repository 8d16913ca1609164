# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perf's own options, and those that perfgate adds.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

workload='a100 outer{ b30 } thread{ a100 outer{ c20 } } join'

# works_with OPTION...
works_with() {
	record "${marks[@]}" --in outer "$@" -- actor "$workload"
	expect_marks "b=30 c=20"
}

schedule tool compression
compression() { works_with -z; }

schedule tool threads
threads() {
	works_with --threads
	[ -d perf.data ]
}

schedule tool per_thread
per_thread() {
	record "${marks[@]}" --in outer --per-thread -- actor 'a1 outer{ b2 } a1'
	expect_marks b=2
}

schedule tool no_inherit
no_inherit() {
	record "${marks[@]}" --in outer --no-inherit -- actor "$workload"
	expect_marks b=30
}

schedule tool overwrite
overwrite() { works_with --overwrite; }

schedule tool bpf_event
bpf_event() { works_with --bpf-event; }

schedule tool several_events
several_events() {
	record -e '{page-faults,minor-faults}' -e page-faults:u -c 1 -d --in outer -- actor "$workload"
	expect_marks "b=90 c=60"
}

# Only a PMU batches samples. stand_ins_test.sh has the refusal of its precise events.
schedule tool precise_software_event
precise_software_event() {
	record -e page-faults:pp -c 1 -d --in outer -- actor "$workload"
	expect_marks "b=30 c=20"
}

schedule tool output_spellings
output_spellings() {
	local option

	for option in -ofile --output=file '--output file' '-go file'; do
		rm -f file
		# shellcheck disable=SC2086 # some are two words
		record "${marks[@]}" --in outer $option -- actor "$workload"
		expect_marks "b=30 c=20" -i file
		[ ! -e perf.data ]
	done
}

schedule tool old_file_is_kept
old_file_is_kept() {
	echo new >perf.data
	echo old >perf.data.old
	works_with
	expect perf.data.old "$(<perf.data.old)" new
}

schedule tool output_to_a_pipe
output_to_a_pipe() {
	start_target serve
	mkfifo record.out
	cat record.out >piped &
	start "${marks[@]}" -p "$target" --in outer -o -
	once_started is_live
	act "$workload"
	end_target
	finish 0
	wait
	samples addr -i - <piped
	expect marks "$(tally)" "b=30 c=20"
	expect samples.kept "$(account samples kept)" null
}

schedule tool delay
delay() {
	local before

	record "${marks[@]}" --in outer -D 600000 -- actor 'outer{ a1 }'
	expect_marks ""
	before=${EPOCHREALTIME/./}
	start_delayed 1000 "${marks[@]}" --in outer
	expect_that "the time taken" "${EPOCHREALTIME/./} - $before >= 1000000"
	act 'a1 outer{ b2 }'
	end_actor
	expect_marks b=2
}

has_parts() { compgen -G 'perf.data.2*' >/dev/null; }

schedule tool switch_output
switch_output() {
	local part

	start_actor --in outer --switch-output
	act 'a1 outer{ b2 }'
	kill -USR2 "$recorder"
	eventually has_parts
	act 'a1 outer{ c3 }'
	end_actor
	for part in perf.data.2*; do
		samples addr -i "$part"
		tally >>tallies
		cat samples >>all
	done
	expect "marks of each part" "$(paste -sd/ tallies)" b=2/c=3
	mv all samples
	expect_kept
}

# The numbers of perf.data's cycles or clock event, by which perf diff pairs files. A 0 is not shown.
sampled_event() {
	perf evlist -v | grep -E '^[^ ]*(cycles|clock)' | grep -oE ' (type|config|size): [0-9a-fx]+'
}

# expect_perfs_default_event OPTION...
expect_perfs_default_event() {
	local own

	perf record -q -B -N --no-bpf-event -- true
	own=$(sampled_event)
	record -B -N "$@" -- actor 'outer{ spin:1000 }'
	expect "the event with '$*'" "$(sampled_event)" "$own"
}

schedule tool default_event_is_perfs_own
default_event_is_perfs_own() {
	expect_perfs_default_event
	expect_perfs_default_event --in outer --windows
}

schedule system default_event_per_cpu
default_event_per_cpu() { expect_perfs_default_event --sampling per-cpu; }

schedule tool default_event
default_event() {
	record -- actor spin:50000
	perf evlist -v >events
	# With a PMU it is a period, which pmu_test.sh checks.
	grep -q '"period":' summary.json ||
		expect_text events '(^|'$'\n'')(cycles|cpu-clock|task-clock): .*sample_freq *\}?: 3989,'
	expect_no_text events 'precise_ip|bpf_event'
	expect_that samples.kept "$(account samples kept) > 0"
}

schedule tool chosen_rate
chosen_rate() {
	record -F 997 -- true
	perf evlist -F >events
	expect_text events sample_freq=997
}

schedule tool breakpoints_get_no_rate
breakpoints_get_no_rate() {
	record -e mem:0x10000000:w:u --in outer -- actor 'poke:500 outer{ poke:500 }'
	expect samples.kept "$(account samples kept)" 500
}
