# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Which samples a window lets through, and how windows are counted.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# While the main thread is inside, another thread and another process make marks outside.
bystanders='thread{ wait:0 c7 post:1 } fork{ wait:0 d9 post:1 }
	a3 outer{ b5 post:0 post:0 wait:1 wait:1 b5 } a3 join'

schedule engine scope_thread
scope_thread() {
	record "${marks[@]}" --in outer -- actor "$bystanders"
	expect_marks "b=10"
	expect_windows 1
}

# The second half has two windows that overlap: the first to close must not shut the gate.
schedule engine scope_all
scope_all() {
	record "${marks[@]}" --in outer --scope all -- actor "$bystanders
		thread{ wait:2 outer{ post:3 wait:2 } post:3 }
		outer{ post:2 wait:3 } e4 post:2 wait:3 a3 join"
	expect_marks "b=10 c=7 d=9 e=4"
	expect_windows 3
}

schedule engine threads_and_descendants
threads_and_descendants() {
	record "${marks[@]}" --in outer -- actor '
		repeat:4{ thread{ repeat:25{ a1 outer{ b1 } } } } join
		repeat:3{ fork{ a1 outer{ c2 } thread{ a1 outer{ c1 } } join } } join
		fork{ fork{ wait:0 a1 outer{ d5 } a1 post:1 } } join post:0 wait:1
		fork{ exec{ a1 outer{ e6 } a1 } } join
		thread{ nap:50000 a1 outer{ f7 } fork{ a1 outer{ f1 } } join a1 } exit_thread'
	expect_marks "b=100 c=9 d=5 e=6 f=8"
	expect_windows 110
}

schedule kernel main_thread_gone
main_thread_gone() {
	open_stage
	start "${marks[@]}" --in outer -- actor 'thread{ serve } exit_thread'
	hear_command
	eventually ended "$(awk '/^Tgid:/ { print $2 }' "/proc/$actor/status")"
	act 'a1 outer{ b2 } thread{ a1 outer{ c3 } } fork{ a1 outer{ d4 } } join'
	end_actor
	expect_marks "b=2 c=3 d=4"
	expect_windows 3
}

schedule tool recursion_is_one_window
recursion_is_one_window() {
	local script=b1 i

	# Deeper than the 64 returns that a uretprobe can follow.
	for ((i = 0; i < 100; i++)); do script="outer{ $script b1 }"; done
	record "${marks[@]}" --in outer -- actor "a1 $script a1 $script a1"
	expect_marks "b=202"
	expect_windows 2
}

schedule kernel spans_nest
spans_nest() {
	record "${marks[@]}" --in outer --in in_library --in syscall:uname -- actor '
		a1 outer{ b1 library{ b1 outer{ b1 } uname:b1 } b1 } a1 library{ c2 } a1 uname:d3 a1'
	expect_marks "b=5 c=2 d=3"
	expect_windows 5
}

schedule engine born_inside
born_inside() {
	record "${marks[@]}" --in outer -- actor 'outer{ fork{ b4 } thread{ a1 outer{ c2 } a1 } join } a1'
	expect_marks "b=4 c=2"
	expect_windows 2
}

schedule tool child_leaves_the_window_it_was_born_in
child_leaves_the_window_it_was_born_in() {
	local scope

	for scope in thread all; do
		record "${marks[@]}" --in outer --scope "$scope" -- \
			actor 'outer{ split{ wait:0 } b2 } post:0 join a1 outer{ c1 } a1'
		expect_marks "b=4 c=2"
		expect_windows 3
	done
}

# Under --scope all, a window that nobody closed would let everything after it through.
abandon() {
	record "${marks[@]}" --in outer --scope "$1" -- actor '
		thread{ outer{ b1 exit_thread } } join a1
		fork{ outer{ c2 exit:0 } } join a1
		fork{ outer{ d3 exec{ a1 outer{ e4 } a1 } } } join a1'
	expect_marks "b=1 c=2 d=3 e=4"
	expect_windows 1 3
}

schedule tool exit_and_exec_abandon
exit_and_exec_abandon() { abandon thread; }

schedule engine exit_and_exec_abandon_for_all
exit_and_exec_abandon_for_all() { abandon all; }

schedule tool longjmp_closes
longjmp_closes() {
	record "${marks[@]}" --in outer -- actor 'setjmp{ inner{ outer{ b1 longjmp } } } a1 outer{ c2 } a3'
	expect_marks "b=1 c=2"
	expect_windows 2
	expect_no_warning
}

schedule engine strangers_open_no_window
strangers_open_no_window() {
	start_actor --in outer --in syscall:uname --scope all
	mkdir elsewhere
	# The stranger is inside outer() when the subshell ends, and stays there.
	(cd elsewhere && start_target 'repeat:5{ outer{ c1 } uname:c1 } outer{ thread{ serve } wait:0 }')
	act 'a3 outer{ b2 } a3'
	end_actor
	expect_marks "b=2"
	expect_windows 1
}
