# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every process that runs the function, wherever it and its file are.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

in_namespaces=(unshare --pid --fork --mount-proc)

# expect_exact TALLY WINDOWS
expect_exact() {
	expect_marks "$1"
	expect_windows "$2"
	expect_no_warning
}

copy_actor() { mkdir -p "$1" && cp "$bin/actor" "$bin/libactor.so" "$1"; }

# serve_by COMMAND...: like start_target, for a command that comes to run "actor serve".
serve_by() {
	open_stage
	"$@" 2>target.err &
	target=$!
	hear
}

# gate_served PID SPAN: record one call of each function in the serving actor and in a new child.
gate_served() {
	attach -p "$1" --in "$2" --in in_library
	act 'a1 outer{ b2 } a1 fork{ a1 library{ c3 } a1 } join setjmp{ outer{ d1 longjmp } } a1'
	detach
	end_target
	expect_exact "b=2 c=3 d=1" 3
}

schedule kernel workers_forked_beforehand
workers_forked_beforehand() {
	start_target 'repeat:3{ fork{ fork{ wait:0 a1 outer{ c1 } a1 } post:1 wait:0 a1 outer{ b2 } a1 join } }
		repeat:3{ wait:1 } serve'
	attach -p "$target" --in outer
	act 'repeat:6{ post:0 } join'
	detach
	end_target
	expect_exact "b=6 c=3" 6
}

schedule tool workers_are_left_out_on_request
workers_are_left_out_on_request() {
	start_target 'fork{ wait:0 outer{ a1 } } serve'
	attach -p "$target" -i --in outer --scope all
	act 'post:0 fork{ outer{ a1 } } join outer{ b2 }'
	detach
	end_target
	expect_exact b=2 1
}

# A child's exit must not take the probes out of its parent, nor a parent's out of its child.
schedule kernel probes_outlast_relatives
probes_outlast_relatives() {
	record "${marks[@]}" --in outer -- actor 'cpu:0 repeat:100{ fork{ outer{ b1 } } join a1 outer{ c1 } }
		repeat:20{ fork{ fork{ nap:2000 a1 outer{ d1 } post:0 } } join wait:0 }'
	expect_exact "b=100 c=100 d=20" 220
}

schedule tool started_through_shells
started_through_shells() {
	cat >script <<-'EOF'
		#!/bin/sh
		actor 'a1 outer{ b1 } a1' | cat
		(sh -c "actor 'a1 library{ c2 } a1'") &
		wait
		exec env actor 'setjmp{ outer{ d3 longjmp } } a1'
	EOF
	chmod +x script
	record "${marks[@]}" --in actor:outer --in "$bin/libactor.so:in_library" -- ./script
	expect_exact "b=1 c=2 d=3" 3
}

schedule kernel attaching_after_the_main_thread_has_gone
attaching_after_the_main_thread_has_gone() {
	start_target 'thread{ serve } exit_thread'
	eventually ended "$target"
	attach -p "$target" --in outer
	act 'a1 outer{ b2 } a1 thread{ a1 outer{ c3 } } fork{ a1 outer{ d4 } } join'
	detach
	end_target
	expect_marks "b=2 c=3 d=4"
	expect_windows 3
	expect_text summary.json 'main thread of process [0-9]+ has exited'
}

# Its files are on a mount that only it can see, and it is process 1.
schedule kernel target_in_other_namespaces
target_in_other_namespaces() {
	mkdir private
	# shellcheck disable=SC2016 # the inner shell expands it
	serve_by "${in_namespaces[@]}" sh -c 'mount -t tmpfs none private &&
		cp "$bin/actor" "$bin/libactor.so" private && exec private/actor serve'
	expect "the target's own id" "$actor" 1
	[ ! -e private/actor ]
	gate_served "$(pgrep -P "$target")" outer
}

schedule tool command_enters_other_namespaces
command_enters_other_namespaces() {
	record "${marks[@]}" --in actor:outer -- \
		"${in_namespaces[@]}" actor 'a1 outer{ b2 } fork{ a1 outer{ c3 } a1 } join'
	expect_exact "b=2 c=3" 2
}

schedule tool perfgate_in_other_namespaces
perfgate_in_other_namespaces() {
	via=("${in_namespaces[@]}")
	record "${marks[@]}" --in outer -- actor 'a1 outer{ b2 } fork{ a1 outer{ c3 } a1 } join'
	expect_exact "b=2 c=3" 2
}

# There the target's id is not the one that the kernel knows it by.
schedule kernel perfgate_and_target_in_other_namespaces
perfgate_and_target_in_other_namespaces() {
	serve_by "${in_namespaces[@]}" actor serve
	via=(nsenter --target "$(pgrep -P "$target")" --pid --mount --wd)
	gate_served 1 outer
}

schedule kernel deleted_files
deleted_files() {
	copy_actor gone
	serve_by gone/actor serve
	rm -r gone
	gate_served "$target" actor:outer
}

schedule tool replaced_files
replaced_files() {
	copy_actor upgraded
	serve_by upgraded/actor serve
	rm upgraded/*
	cp "$bin/ways" upgraded/actor
	cp "$bin/libcallee.so" upgraded/libactor.so
	gate_served "$target" outer
}

schedule tool path_with_spaces
path_with_spaces() {
	copy_actor 'two (odd) words'
	mv 'two (odd) words/actor' 'two (odd) words/an actor'
	record "${marks[@]}" --in './two (odd) words/an actor:outer' --in in_library -- \
		'two (odd) words/an actor' 'a1 outer{ b2 } a1 library{ c3 } a1'
	expect_exact "b=2 c=3" 2
	serve_by 'two (odd) words/an actor' serve
	gate_served "$target" 'an actor:outer'
}

# One stranger was there first, and another starts during the recording.
schedule kernel strangers_have_no_breakpoints kernel_from 6.12
strangers_have_no_breakpoints() {
	mkdir elsewhere
	cd elsewhere
	start_target 'serve unprobed outer{ a1 }'
	cd ..
	local stranger_cue=$cue
	start_actor --in outer --scope all
	echo end >&"$stranger_cue"
	wait "$target"
	actor 'unprobed outer{ a1 } fork{ unprobed } join'
	# The same check fails where there is a probe.
	act 'a1 outer{ b2 } a1'
	tell unprobed
	finish 1
	expect_text record.err 'still has a probe'
	expect_exact b=2 1
}

# Sleepers wake up in the middle of other threads' hits, on the same CPU.
schedule kernel hits_survive_preemption kernel_from 6.13
hits_survive_preemption() {
	record "${marks[@]}" --in outer -- actor 'cpu:0 repeat:8{ thread{ repeat:1500{ outer{ } } } }
		repeat:2{ thread{ repeat:1500{ nap:100 outer{ } } } } join a1 outer{ b1 }'
	expect_marks b=1
	expect_windows 15001
}
