# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --as, and the least privilege that each mode needs: the table in docs/privilege.md.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

expect_owned() { expect "the owners of $*" "$(find "$@" -printf '%U:%G\n' | sort -u)" 65534:65534; }

schedule engine the_command_runs_as_the_user
the_command_runs_as_the_user() {
	chmod 777 .
	# shellcheck disable=SC2016 # the command's shell expands these
	record "${marks[@]}" --as nobody --in "$bin/actor:outer" -- sh -c '
		grep -E "^(Uid|Gid|Groups|CapPrm|CapInh)" /proc/self/status | xargs
		echo "$HOME $USER $LOGNAME"; exec actor "a1 outer{ b3 }"'
	expect "who it was" "$(<out)" "Uid: 65534 65534 65534 65534 Gid: 65534 65534 65534 65534 Groups: 65534 \
CapInh: 0000000000000000 CapPrm: 0000000000000000
$(getent passwd nobody | cut -d: -f6) nobody nobody"
	expect_owned perf.data summary.json
	expect_marks b=3 --force
}

schedule tool the_user_gets_all_its_groups
the_user_gets_all_its_groups() {
	printf 'nogroup:x:65534:\nextra:x:4242:nobody\n' >group
	via=(unshare --mount sh -c 'mount --bind group /etc/group && exec "$@"' sh)
	record "${marks[@]}" --as 65534 -- id -G
	expect groups "$(<out)" '65534 4242'
}

schedule tool readers_work_with_and_without_root
readers_work_with_and_without_root() {
	chmod 777 .
	record "${marks[@]}" --as nobody --in outer --label arg0 -- actor 'outer{ b3 }'
	expect_owned perf.data perf.data.windows
	perfgate report
	expect_owned perf.data.html
	expect_text perf.data.html outer
	"${nobody[@]}" env HOME="$PWD" perfgate fold >folded
	expect_text folded ';outer;'
	"${nobody[@]}" env HOME="$PWD" perfgate report
	# A copy has lost root's mark, and only its owner's sudo vouches for it.
	"${nobody[@]}" cp perf.data copy.data
	"${nobody[@]}" cp perf.data.windows copy.data.windows
	SUDO_UID=65534 perfgate fold -i copy.data >folded
	expect_text folded ';outer;'
	SUDO_UID=0 try fold -i copy.data
	expect_refusal '-- --force'
}

schedule tool renamed_files_and_directories_are_given
renamed_files_and_directories_are_given() {
	record "${marks[@]}" --as nobody --timestamp-filename -- actor b1
	expect_owned perf.data.2*
	record "${marks[@]}" --as nobody --threads -o directory -- actor b1
	expect_owned directory
}

schedule tool only_the_recording_is_given_away
only_the_recording_is_given_away() {
	chmod 777 .
	touch -d yesterday older
	try_record "${marks[@]}" --as nobody -- mv older perf.data
	expect_refusal 'cannot give perf.data .* not the file that was written'
	expect owner "$(stat -c %u perf.data)" 0
	touch newer
	try_record "${marks[@]}" --as nobody -- ln -sf newer perf.data
	expect_refusal 'cannot give perf.data .* symbolic link'
	expect owner "$(stat -c %u newer)" 0
}

schedule tool users_that_cannot_be
users_that_cannot_be() {
	refused "no user 'no such one'" --as 'no such one' -- hard
	refused 'with no group' --as nobody:nogroup -- hard
	refused 'empty name' --as '' -- hard
	chown -R 65534 .
	as_user 65534 bpf perfmon
	refused CAP_SETUID --as root -- hard
}

# with CAPABILITY...: as nobody, with CAP_BPF, CAP_PERFMON and these.
with() {
	chown -R 65534 .
	export HOME=$PWD
	as_user 65534 bpf perfmon "$@"
}

schedule tool bpf_and_perfmon_are_enough
bpf_and_perfmon_are_enough() {
	with
	record "${marks[@]}" --under outer --under in_library -- actor 'a1 outer{ b3 } library{ c2 }'
	expect_marks 'b=3 c=2' --force
	record "${marks[@]}" --from syscall:1010 --to syscall:1011 --windows -- actor 'a1 syscall:1010 b3 syscall:1011 a1'
	expect_windows 1
	record "${marks[@]}" --from tracepoint:sched:sched_process_exec --to syscall:1011 -- actor 'b3 syscall:1011 a1'
	expect_marks b=3 --force
	record "${marks[@]}" --bpf "$bin/obedient.bpf.o" -- actor 'a1 syscall:1001 b3 syscall:1000 a1'
	expect_marks b=3 --force
}

schedule tool under_on_ones_own_process
under_on_ones_own_process() {
	with
	open_stage
	"${nobody[@]}" actor serve &
	target=$!
	hear
	umask 0
	attach --under outer --under in_library -p "$target"
	act 'a1 outer{ b3 } library{ c2 }'
	detach
	expect_marks 'b=3 c=2' --force
	end_target
}

schedule tool another_users_process_needs_ptrace
another_users_process_needs_ptrace() {
	start_target serve
	with
	try_record "${marks[@]}" --under outer -p "$target" -- true
	expect_refusal root
	with sys_ptrace dac_read_search
	umask 0
	attach --under outer -p "$target"
	act 'a1 outer{ b3 }'
	detach
	expect_marks b=3 --force
	end_target
}

schedule tool probes_need_tracefs
probes_need_tracefs() {
	# Where it is not mounted yet, as in a container, perfgate needs CAP_SYS_ADMIN to mount it.
	mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
	with
	try_record "${marks[@]}" --in outer -- actor b1
	expect_refusal tracefs
	with dac_override
	record "${marks[@]}" --in outer -- actor 'a1 outer{ b3 }'
	expect_marks b=3 --force
}

schedule tool kernel_names_need_syslog
kernel_names_need_syslog() {
	with syslog
	record -B -N -e context-switches -c 1 --under kernel:do_nanosleep -- actor 'repeat:3{ nap:20000 }'
	expect_that "samples kept" "$(account samples kept) > 0"
}

schedule tool as_needs_three_more
as_needs_three_more() {
	chmod 777 .
	export HOME=$PWD
	as_user 65533 bpf perfmon setuid setgid chown
	record "${marks[@]}" --as nobody -- grep -E '^(Uid|CapPrm)' /proc/self/status
	expect_text out 'Uid:.65534.*CapPrm:.0{16}'
	expect_owned perf.data
}
