# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# How a recording ends: time, signals, and the death of perfgate or perf.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

expect_signals() { expect "signals seen by the command" "$(paste -sd' ' "$1")" "$2"; }

# perf writes the size of the data into the header last of all.
file_is_complete() { [ "$(od -An -j 48 -N 8 -t u8 perf.data)" -gt 0 ]; }

expect_time_left() { is_live || stalled "the time ran out before the marks were made"; }

is_live_or_over() { is_live || ended "$recorder"; }

schedule tool duration_with_a_target
duration_with_a_target() {
	local before

	start_target serve
	before=${EPOCHREALTIME/./}
	record "${marks[@]}" -p "$target" --in outer --duration 0.3s
	expect_that "the time taken" "${EPOCHREALTIME/./} - $before >= 300000"
	act unprobed

	start "${marks[@]}" -p "$target" --in outer --duration "${patience}s"
	eventually is_live_or_over
	act 'a1 outer{ b2 } a1'
	expect_time_left
	# Its clock started before its first answer, and it reads the clock before each answer.
	sleep "$patience"
	! is_live || fail "the recording outlasted its duration"
	finish 0
	act unprobed
	end_target
	expect_marks b=2
}

schedule tool duration_leaves_the_command_running
duration_leaves_the_command_running() {
	open_stage
	start "${marks[@]}" --duration "$((500 * patience))ms" -- actor 'b2 serve exit:3'
	hear_command
	expect_time_left
	eventually file_is_complete
	act a1
	tell end
	finish 3
	expect_marks b=2
}

# Typed at a terminal, which signals the whole foreground group.
schedule engine ctrl_c
ctrl_c() {
	local keys

	open_stage
	mkfifo keys
	exec {keys}<>keys
	SHELL=/bin/sh env --default-signal script -qec "exec perfgate record --engine $engine \
		--summary summary.json ${marks[*]} --in outer -- actor serve" /dev/null <keys >terminal.err &
	recorder=$!
	hear_command
	act 'a1 outer{ b2 } a1 outer{ c3 serve }'
	printf '\003' >&"$keys"
	finish 130
	expect_marks "b=2 c=3"
	expect_windows 1 1
}

schedule tool ctrl_c_reaches_the_command_once
ctrl_c_reaches_the_command_once() {
	local keys

	open_stage
	mkfifo keys
	exec {keys}<>keys
	SHELL=/bin/sh env --default-signal script -qec "exec perfgate record --engine $engine \
		-- actor 'catch:2 serve' >signals" /dev/null <keys >terminal.err &
	recorder=$!
	hear_command
	printf '\003' >&"$keys"
	eventually file_is_complete
	end_actor
	expect_signals signals 02
}

# passed_on NUMBER
passed_on() {
	start_actor --in outer
	act "catch:$1 a1 outer{ b2 }"
	kill "-$1" "$recorder"
	eventually file_is_complete
	eventually test -s record.out
	act 'outer{ a1 }'
	end_actor
	expect_signals record.out "$(printf %02d "$1")"
	expect_marks b=2
}

schedule tool sighup
sighup() { passed_on 1; }
schedule tool sigint
sigint() { passed_on 2; }
schedule tool sigquit
sigquit() { passed_on 3; }
schedule tool sigterm
sigterm() { passed_on 15; }

schedule tool user_signals_go_to_the_command
user_signals_go_to_the_command() {
	start_actor
	act 'catch:10 catch:12 b1'
	kill -USR1 "$recorder"
	eventually test -s record.out
	kill -USR2 "$recorder"
	eventually grep -q 12 record.out
	act c2
	end_actor
	expect_signals record.out "10 12"
	expect_marks "b=1 c=2"
}

schedule tool sigint_spares_a_target
sigint_spares_a_target() {
	start_target serve
	start "${marks[@]}" -p "$target" --in outer
	once_started is_live
	act 'a1 outer{ b2 }'
	kill -INT "$recorder"
	finish 0
	act unprobed
	end_target
	expect_marks b=2
}

# bpf_objects PID...: lines such as "map 12", for what the processes hold.
bpf_objects() {
	local pid

	for pid; do cat /proc/"$pid"/fdinfo/* 2>/dev/null || true; done |
		sed -nE 's/^(prog|map|link)_id:\s+/\1 /p' | sort -u
}

loaded_bpf_objects() {
	local kind

	for kind in prog map link; do
		bpftool "$kind" show | sed -nE "s/^([0-9]+):.*/$kind \\1/p"
	done
}

no_bpf_object_left() {
	loaded_bpf_objects >loaded && ! grep -qxFf objects loaded
}

# In a mount namespace of its own, so that the machine is left as it was.
uprobe_events() {
	mkdir -p tracefs
	unshare -m sh -c 'mount -t tracefs tracefs tracefs && cat tracefs/uprobe_events'
}

no_uprobe_event_left() {
	uprobe_events >defined
	! grep -qxFf probes defined
}

# Notes what the recording holds, for expect_nothing_left.
take_stock() {
	mapfile -t processes < <(family "$recorder" | grep -vx "$actor")
	bpf_objects "${processes[@]}" >objects
	! no_bpf_object_left || fail "bpftool sees nothing of the recording"
	# The probes are named after the id of the gate's map.
	sed -n 's|^map \(.*\)|:perfgate_\1/|p' objects >names
	uprobe_events | grep -Ff names >probes
}

expect_nothing_left() {
	local pid

	for pid in "${processes[@]}"; do eventually ended "$pid"; done
	eventually no_bpf_object_left
	no_uprobe_event_left
	try status "$gate"
	expect_refusal "$gate"
}

# Most kernels would free the probes of an event that is in use, and crash at the next hit.
schedule kernel probes_in_use_by_another_are_not_removed in_guest
probes_in_use_by_another_are_not_removed() {
	local event other

	start_actor --in outer
	take_stock
	event=$(sed -n '1s|^p:\([^/]*\)/\([^ ]*\) .*|\1:\2|p' probes)
	mkfifo counting finished
	perf stat -e "$event" -o counts -- sh -c "echo >counting; read -r _ <finished; actor 'outer{ }'" &
	other=$!
	read -r _ <counting
	end_actor
	uprobe_events >defined
	expect "the probes that are left" "$(grep -Ff names defined)" "$(<probes)"
	echo >finished
	wait "$other"
	expect_nothing_left
}

# A thread makes marks outside the gate all along, so an ungated tail would show.
kill_recorder() {
	act 'a1 outer{ b2 } thread{ loop{ a1 nap:100 } }'
	take_stock
	kill -KILL "$recorder"
	finish 137
	expect_nothing_left
	act 'halt join unprobed outer{ a1 }'
	file_is_complete
	samples addr
	expect marks "$(tally)" b=2
}

schedule engine sigkill_with_a_target
sigkill_with_a_target() {
	start_target serve
	start "${marks[@]}" -p "$target" --in outer
	once_started is_live
	kill_recorder
	end_target
}

schedule tool sigkill_with_a_command
sigkill_with_a_command() {
	start_actor --in outer
	kill_recorder
	tell end
	record -- true
}

# Wherever the set-up is cut short, the target runs on and loses its probes.
schedule tool sigkill_during_set_up
sigkill_during_set_up() {
	local delay

	start_target 'thread{ loop{ a1 nap:100 } } serve'
	for delay in 0.02 0.05 0.1 0.15 0.2 0.3 0.5; do
		start "${marks[@]}" -p "$target" --in outer
		sleep "$delay"
		kill -KILL "$recorder"
		finish 137
		eventually no_process_in_here
		# A dying process gives up its directory before it closes its events.
		act "unprobed:$((40000 * patience)) outer{ nap:0 }"
	done
	act halt
	end_target
}

# killed_at CALLS N OPTION...: kill perfgate at the Nth of those system calls. Fails if it made fewer.
killed_at() {
	echo data >perf.data
	echo windows >perf.data.windows
	echo older | tee perf.data.old >perf.data.old.windows
	# LeakSanitizer does not work under a tracer.
	via=(env ASAN_OPTIONS=detect_leaks=0 strace -o trace -e "trace=$1" -e "inject=$1:signal=KILL:when=$2")
	try_record -B -N "${@:3}" -- true
	via=()
	eventually no_process_in_here
	[ "$status" -eq 137 ]
}

expect_old_recording_whole() {
	grep -qsx data perf.data perf.data.old || fail "the old recording is gone"
	grep -qsx windows perf.data.windows perf.data.old.windows || fail "its windows are gone"
	record -B -N -- true
	expect "temporary files after the next run" \
		"$(printf '%s\n' perf.data* | grep -vxE 'perf.data(.old)?(.windows)?')" ""
}

# Each step of replacing the output is one system call, so this tries every state of the files.
schedule tool sigkill_spares_the_old_recording
sigkill_spares_the_old_recording() {
	local calls kills=0 nth

	for calls in rename,renameat,renameat2 unlink,unlinkat; do
		for ((nth = 1; ; nth++)); do
			killed_at "$calls" "$nth" --in syscall:1010 --windows || break
			expect_old_recording_whole
			kills=$((kills + 1))
		done
	done
	expect_that "kills" "$kills >= 6"
	# While perf is writing.
	killed_at pidfd_getfd 1
	expect_old_recording_whole
	killed_at pidfd_getfd 1 --threads
	expect_old_recording_whole
}

schedule tool old_directories
old_directories() {
	local run

	for run in 1 2 3; do record -B -N --threads -- true; done
	expect "files after $run runs" "$(echo perf.data*)" "perf.data perf.data.old"
	touch perf.data.old/notes
	try_record -- true
	expect_refusal 'perf.data.old.*more than a recording'
	[[ -e perf.data.old/notes && -e perf.data/data ]]
}

# Orphans cannot be found by their parent, but perf and perfgate keep the working directory.
no_process_in_here() {
	local pid

	for pid in $(pgrep '^perf'); do
		[[ ! /proc/$pid/cwd -ef . ]] || return
	done
}

schedule tool nothing_remains_of_a_normal_end
nothing_remains_of_a_normal_end() {
	start_actor --in outer --in syscall:uname
	take_stock
	end_actor
	expect_nothing_left
}

schedule tool perf_dies
perf_dies() {
	start_target serve
	start "${marks[@]}" -p "$target" --in outer
	once_started is_live
	take_stock
	kill -KILL "$(perf_of "$recorder")"
	finish 125
	expect_text record.err 'perfgate: [^:]*perf'
	expect_nothing_left
	act unprobed
	end_target
}
