# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bad input and faults: status 125, a cause and a way out, and nothing started or touched.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

schedule tool help_and_version
help_and_version() {
	local word

	try --version
	expect "the status of --version" "$status" 0
	expect_text out '^perfgate [0-9]+\.[0-9]+\.[0-9]+'
	try --help
	expect "the status of --help" "$status" 0
	for word in record on off status reset list doctor; do expect_text out "[ |]${word}[ |"$'\n]'; done
	try record --help
	for word in in scope name off duration engine summary dry-run; do
		expect_text out "--$word "
	done
}

schedule tool each_help_lists_only_what_its_command_takes
each_help_lists_only_what_its_command_takes() {
	local -A values=([TIME]=1s [USER]=root [N]=5 [PERCENT]=5 [ENGINE]=bpf [label]=label ['thread|all']=all ['per-task|per-cpu']=per-task)
	local name option value words checked=0

	for name in record attach on off status reset list doctor windows fold diff report; do
		try "$name" --help
		expect "the status of $name --help" "$status" 0
		sed -nE 's/^ +(-[a-z] )?(--[a-z-]+)(\[=[A-Z]+\])?( [^ ]+)?  .*/\2\4/p' out >"$name.options"
		while read -r option value; do
			words=("$option" ${value:+"${values[$value]-x}"})
			[[ $option != --from && $option != --to ]] || words=(--from x --to x)
			[[ $option != --if ]] || words=(--in x --if 'arg0 == 1')
			[[ $option != --key ]] || words=(--from x --key arg0 --to x --key arg0)
			[[ $option != --label || $value != VALUE ]] || words=(--in x --label arg0)
			# The help is printed only if every word before it was accepted.
			try "$name" "${words[@]}" --help
			expect "the status of $name ${words[*]} --help" "$status" 0
			# attach refuses options after it has read them all, but before it misses the pid.
			if [ "$name" = attach ]; then
				try attach "${words[@]}"
				expect_refusal 'no profiler is named'
			fi
			checked=$((checked + 1))
		done <"$name.options"
	done
	[ "$checked" -ge 43 ] || fail "only $checked options were found in the help"
	expect_text record.options '--slower-than TIME.--typical N.--windows'
	try attach --windows
	expect_refusal 'attach cannot keep windows'
}

schedule tool unknown_subcommand
unknown_subcommand() {
	try recrod
	expect_refusal recrod
	try
	expect "the status with no arguments" "$status" 125
	try on "$gate" surplus
	expect "the status with two names" "$status" 125
}

schedule tool unknown_option
unknown_option() { refused no-such-option --no-such-option -- hard; }

schedule tool unknown_event
unknown_event() { refused no-such-event -e no-such-event -- hard; }

schedule tool bad_values
bad_values() {
	local value

	refused galaxy --scope galaxy -- hard
	refused steam --engine steam -- hard
	refused '--in' --in
	for value in '' 5 s -1s 1x 1e999s nans 9000h; do
		refused duration --duration "$value" -- hard
	done
	for value in '' -dash a/b 'a b' "$(printf 'x%.0s' {1..65})"; do
		refused name --name "$value" -- hard
	done
}

schedule tool nothing_to_record
nothing_to_record() { refused 'command|record' --in syscall:write; }

schedule tool unknown_function
unknown_function() {
	refused "'plian'.*hard.*plain" --in plian -- hard
	refused 'no_such_\*' --in 'no_such_*' -- hard
	refused plian --in plain --in plian -- hard
}

schedule tool unknown_system_call
unknown_system_call() {
	refused wirte --in syscall:wirte -- hard
	refused 99999 --in syscall:99999 -- hard
}

schedule tool malformed_spans
malformed_spans() {
	local span

	for span in '' : syscall: hard: :plain; do refused . --in "$span" -- hard; done
}

schedule tool bad_files
bad_files() {
	echo text >text
	head -c 200 "$bin/hard" >short
	refused missing --in ./missing:plain -- hard
	refused text --in ./text:plain -- hard
	refused short --in ./short:plain -- hard
	refused libnone --in libnone:plain -- hard
}

# Only the header matters: of the class ELFCLASS32, and for the machine EM_ARM.
schedule tool program_for_32_bit_arm
program_for_32_bit_arm() {
	{ printf '\177ELF\1\1\1\0\0\0\0\0\0\0\0\0\2\0\50\0\1\0\0\0' && head -c 200 /dev/zero; } >arm32
	chmod +x arm32
	refused 'arm32.*it is not for (x86-64|64-bit Arm)' --in main -- ./arm32
}

schedule tool hard_functions
hard_functions() {
	refused 'garbled.*not instructions' --in garbled -- hard
	refused 'trapped.*cannot probe' --in trapped -- hard
	refused 'stray.*cannot be decoded' --in stray -- hard
	refused 'fragment.*not the start' --in fragment -- hard
	refused 'chosen.*IFUNC' --in chosen -- hard
	# The same program is fine with other functions, even one that never returns.
	record --in plain --in endless -- hard
	[ -e started ]
}

schedule tool limits
limits() {
	local spans=() i

	refused '16,?384' --in riddled -- hard
	for i in {1..65}; do spans+=(--in "syscall:$i"); done
	refused 64 "${spans[@]}" -- hard
	record "${spans[@]:2}" -- hard
}

schedule tool no_such_process
no_such_process() {
	refused 4194304 -p 4194304 -- hard
	refused 4194304 -t 4194304 -- hard
	refused twelve -p twelve -- hard
}

schedule tool unwritable_outputs
unwritable_outputs() {
	refused missing/file -o missing/file -- hard
	refused missing/file --summary missing/file -- hard
}

schedule tool perf_options_that_are_ours
perf_options_that_are_ours() {
	refused --off -D -2 -- hard
	refused --off --delay=10-20,30-40 -- hard
	refused '--uid.*-p' --uid 65534 -- hard
	refused "-o -.*command's" -o - -- hard
}

schedule tool events_that_no_gate_fits
events_that_no_gate_fits() {
	refused ':S|PERF_SAMPLE_READ' -e '{cpu-clock,page-faults}:S' -- hard
	refused bpf-output -e bpf-output -- hard
	refused off-cpu --off-cpu -- hard
}

schedule system bpf_engine_and_tracepoints engine_is bpf
bpf_engine_and_tracepoints() {
	refused 'bpf engine.*sched:sched_switch' -e page-faults -e sched:sched_switch -- hard
}

schedule tool no_perf
no_perf() {
	via=(env PATH="$bin")
	refused 'perf.*PATH.*linux-perf' -- hard
}

schedule tool perf_fails_at_once
perf_fails_at_once() {
	printf '#!/bin/sh\necho out of order >&2\nexit 1\n' >perf
	chmod +x perf
	via=(env PATH="$PWD:$PATH")
	refused 'out of order' -- hard
}

schedule tool too_little_privilege
too_little_privilege() {
	touch perf.data perf.data.old
	chown -R 65534 .
	as_user 65534
	refused 'root|CAP_BPF' -- hard
	refused 'root|CAP_BPF' --in syscall:write -- hard
	as_user 65534 bpf perfmon
	refused root --in plain -- hard
}

schedule tool kernel_without_the_series unpatched
kernel_without_the_series() { refused patch --engine patch -- hard; }

schedule tool kernel_without_a_feature
kernel_without_a_feature() {
	via=(without bpf)
	refused 'BPF|bpf' -- hard
	via=(without programs)
	refused 'BPF|bpf' --in plain -- hard
	via=(without tracepoints)
	refused tracepoint --in syscall:write -- hard
	via=(without perf_event_open)
	refused 'perf.event|PERF_EVENTS' -- hard
	via=(without pidfd_getfd)
	refused pidfd_getfd -- hard
}
