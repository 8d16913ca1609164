# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Ways in which a probe, or perfgate itself, could harm the target.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# Programs that copy their own code

schedule tool code_that_will_move_is_refused
code_that_will_move_is_refused() {
	refused 'remaps its code.*--under' --in moved -- mover_plain
	refused 'remaps its code.*--under' --in "$bin/mover_plain:moved" -- sh -c mover_plain
	refused 'remaps its code.*--under' --in moved -- mover_static
	record "${marks[@]}" --under moved -- mover_plain <<<''
	expect "its output" "$(<out)" $'moved\ncalled'
}

schedule tool preloaded_mover_is_refused
preloaded_mover_is_refused() {
	cp "$bin/version1" app
	via=(env ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" LD_PRELOAD="$bin/libmover.so")
	expect "its output" "$("${via[@]}" ./app)" 1
	refused 'LD_PRELOAD.*--under' --in work -- ./app
}

schedule tool hugified_program_is_refused
hugified_program_is_refused() {
	echo 'BOLT revision: 16, command line: llvm-bolt app -o app.bolt -hugify' >note
	objcopy --add-section .note.bolt_info=note "$bin/version1" app
	refused 'BOLT.*--under' --in work -- ./app
}

schedule tool node_with_large_pages arch_is x86
node_with_large_pages() {
	local node

	node=$(command -v node)
	try record --dry-run --in libc:getpid -- node -e 1
	expect_text out 'landing - [^ ]*libc\.so'
	expect_no_text out "$node"
	# Where node is a shared library, as Debian's is, it cannot move its code.
	grep -q MapStaticCodeToLargePages "$node" || return 0
	refused 'use-largepages.*--under' --in uv_run -- node --use-largepages=on -e 1
	NODE_OPTIONS=--use-largepages=silent refused use-largepages --in uv_run -- node -e 1
}

schedule kernel code_that_has_moved
code_that_has_moved() {
	mkfifo input
	exec {input}<>input
	mover_hidden <input >said &
	target=$!
	eventually grep -q moved said
	refused "process $target has moved that code.*--under" -p "$target" --in moved
	attach -p "$target" --in stays
	echo >&"$input"
	eventually grep -q called said
	detach
	expect_windows 1
	echo -n . >&"$input"
	wait "$target"
}

schedule kernel death_by_sigtrap_is_owned_up_to
death_by_sigtrap_is_owned_up_to() {
	ulimit -c 0
	record "${marks[@]}" --in "$bin/mover_hidden:moved" -- sh -c 'echo | mover_hidden; echo $?'
	expect "its output" "$(<out)" $'moved\n133'
	expect_text summary.json 'our probes may be the cause of 1 death by SIGTRAP'
}

# Files that change

schedule kernel written_file_loses_its_probes
written_file_loses_its_probes() {
	cp "$bin/version1" app
	record "${marks[@]}" --in ./app:work -- sh -c "./app && cp $bin/version2 app && ./app"
	expect "the versions" "$(<out)" $'1\n2'
	expect_windows 1
	expect_text summary.json 'ended early: ./app was opened for writing'
}

schedule kernel stopped_perfgate_holds_no_writer
stopped_perfgate_holds_no_writer() {
	cp "$bin/version1" app
	open_stage
	start "${marks[@]}" --slower-than 1us --in ./app:work -- \
		sh -c "./app; echo >answer; read -r _ <cue; cp $bin/version2 app; ./app; echo >answer"
	hear_command
	freeze "$recorder"
	tell write
	# The kernel would break the lease by itself only after 45 seconds.
	read -r -t 40 -u "$answer" || fail "the writer is held"
	kill -CONT "$recorder"
	finish 0
	expect "the versions" "$(<record.out)" $'1\n2'
	expect_text summary.json 'ended early: ./app was opened for writing'
}

schedule kernel written_file_without_a_lease
written_file_without_a_lease() {
	cp "$bin/version1" app
	# No lease is given on a file that is open for writing.
	exec {writer}>>app
	start "${marks[@]}" --in ./app:work -- sh -c 'echo ready; until [ -e over ]; do sleep 0.1; done'
	once_started grep -q ready record.out
	echo more >&"$writer"
	once_started grep -q 'ended early: ./app was written' record.err
	touch over
	finish 0
}

schedule kernel replaced_file_is_reported
replaced_file_is_reported() {
	cp "$bin/version1" app
	cp "$bin/version2" new
	record "${marks[@]}" --in ./app:work -- sh -c './app && mv new app && ./app'
	expect "the versions" "$(<out)" $'1\n2'
	expect_windows 1
	expect_text summary.json './app was replaced or removed during the run'
}

# Planning

# plans_without_running OPTION...
plans_without_running() {
	try record --dry-run "$@"
	expect "perfgate's status" "$status" 0
	[ ! -e started ] || fail "the target's code was run"
}

schedule tool planning_runs_nothing
planning_runs_nothing() {
	cp "$bin/version1" "$bin/audited" "$bin/libtelltale.so" .
	patchelf --set-interpreter "$bin/telltale" version1
	plans_without_running --in work -- ./version1
	expect_text out 'landing - [^ ]*libc\.so'
	plans_without_running --under work -- ./version1
	plans_without_running --in "$bin/telltale:main" -- true
	plans_without_running --in work -- ./audited
	expect_text err 'would run its audit library'
	plans_without_running --in ./audited:work -- true
	for program in "$bin/telltale" ./audited; do
		"$program" >ran 2>&1
		rm started
	done
}

# Signals

# start_counter [alone]: in a process group of perfgate's own. Sets $counter.
start_counter() {
	via=(setsid)
	start "${marks[@]}" -- term_counter "$@"
	once_started grep -q ready record.out
	read -r _ counter <record.out
}

# expect_senders PID...
expect_senders() {
	once_started grep -q 'waiting for' record.err
	kill -USR1 "$counter"
	finish 0
	expect "the senders" "$(sed -n 's/^from //p' record.out | xargs)" "$*"
	rm record.out record.err
}

schedule kernel signal_to_the_group_comes_once
signal_to_the_group_comes_once() {
	start_counter
	# Or the two signals could merge.
	freeze "$recorder"
	kill -TERM -- "-$recorder"
	eventually grep -q from record.out
	kill -CONT "$recorder"
	expect_senders "$BASHPID"
}

schedule tool signal_that_missed_the_command_is_passed_on
signal_that_missed_the_command_is_passed_on() {
	start_counter
	kill -TERM "$recorder"
	expect_senders "$recorder"
	start_counter alone
	kill -TERM -- "-$recorder"
	expect_senders "$recorder"
}
