# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A failure's message names its true cause.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

small_disk() {
	mkdir disk
	mount -t tmpfs -o size=256k tmpfs disk
	trap 'umount -l disk' EXIT
}

schedule tool full_disk
full_disk() {
	small_disk
	try_record "${marks[@]}" -o disk/perf.data -- actor a20000
	expect_refusal 'did not finish its file: the disk that holds disk/perf.data is full'
	try_record "${marks[@]}" -o disk/other.data -- touch started
	expect_refusal 'the disk that holds disk/other.data is full'
	expect_no_text err 'message is above'
}

schedule tool silent_failure
silent_failure() {
	try_record -q -o /dev/full -- true
	expect_refusal 'with status [0-9]+ and no message'
}

# mock_perf SCRIPT
mock_perf() {
	mkdir -p mock
	printf '#!/bin/sh\n%s\n' "$1" >mock/perf
	chmod +x mock/perf
	via=(env "PATH=$PWD/mock:$PATH")
}

schedule tool unfit_perf
unfit_perf() {
	mock_perf 'echo "    -e, --event <event>" >&2; exit 129'
	refused 'perf is too old' -- touch started
	mock_perf 'echo not for this kernel; exit 2'
	refused 'does not work: not for this kernel' -g -- touch started
	refused 'does not work: not for this kernel' --per-thread -- touch started
}

schedule tool perf_wrapper_without_exec
perf_wrapper_without_exec() {
	local script

	script="sh -c 'echo \$\$ >real; exec \"\$0\" \"\$@\"' $(command -v perf) \"\$@\""
	mock_perf "$script; exit"
	refused "mock/perf is a wrapper.*'exec'" -- touch started
	eventually ended "$(<real)"
	refused 'mock/perf is a wrapper' --in outer --slower-than 1ms -- actor
	eventually ended "$(<real)"
	mock_perf "case \$* in *--control*) sleep 1000 & echo \$! >real ;; *) exec $(command -v perf) \"\$@\" ;; esac"
	refused 'mock/perf is a wrapper' -- touch started
	eventually ended "$(<real)"
}

schedule tool perf_runs_once_for_common_options
perf_runs_once_for_common_options() {
	mock_perf "echo run >>runs; exec $(command -v perf) \"\$@\""
	record "${marks[@]}" --call-graph fp -o perf.data -- true
	expect "runs of perf" "$(<runs)" run
}

schedule tool file_size_limit
file_size_limit() {
	via=(prlimit --fsize=100000 --core=0)
	try_record "${marks[@]}" -- actor a20000
	expect_refusal 'size limit.*ulimit -f'
}

schedule tool one_path_twice
one_path_twice() {
	start_actor
	act b2
	try record "${marks[@]}" -o "$PWD/./perf.data" -- touch started
	expect_refusal 'another perfgate is recording to'
	[[ ! -e started && ! -e perf.data.old ]]
	try record "${marks[@]}" -o other.data -- actor a1
	expect "the status with another name" "$status" 0
	end_actor
	expect_marks b=2
}

schedule kernel sieve_without_the_right_to_lock_memory
sieve_without_the_right_to_lock_memory() {
	local bytes

	# With less, perf needs root's shared allowance, which only a guest has to itself.
	for bytes in ${PERFGATE_GUEST:+65536} 8388608; do
		via=(prlimit "--memlock=$bytes" setpriv --bounding-set -ipc_lock)
		record "${marks[@]}" --in outer --slower-than 1ms -- actor 'outer{ b2 nap:2000 }'
		expect windows.kept "$(account windows kept)" 1
	done
}

# Wherever the descriptors run out, even inside libbpf's probing of the kernel.
schedule tool few_descriptors
few_descriptors() {
	local limit

	for limit in {24..44}; do
		via=(prlimit "--nofile=$limit")
		try_record --in outer --windows -- actor a1
		expect_refusal 'limits? on [a-z ]*open files'
	done
}

schedule tool slow_perf_loses_samples
slow_perf_loses_samples() {
	start_actor -m 1
	freeze "$(perf_of "$recorder")"
	act a1000
	end_actor
	expect_text record.err 'did not empty its buffer in time.*helps with bursts only'
}

has_parts() { compgen -G 'perf.data.2*' >/dev/null; }

# The pause is short, so the thread may miss it.
snapshot_loses_samples() {
	rm -f cue answer perf.data*
	start_actor --overwrite --switch-output
	act 'thread{ loop{ a1 } } nap:20000'
	kill -USR2 "$recorder"
	eventually has_parts
	act 'halt join'
	end_actor
	[ "$(account samples lost)" -gt 0 ]
}

schedule tool overwrite_loses_samples_in_a_snapshot
overwrite_loses_samples_in_a_snapshot() {
	eventually snapshot_loses_samples
	expect_text record.err 'paused its --overwrite buffer'
	expect_no_text record.err '\(-m\)'
}

# Lockdown lasts until the next boot, so this takes a guest of its own.
schedule tool lockdown in_guest_alone
lockdown() {
	mount -t securityfs securityfs /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	umount /sys/kernel/security
	refused 'lockdown forbids.*lockdown=integrity' -- touch started
	expect_no_text err 'Linux 6.1'
}
