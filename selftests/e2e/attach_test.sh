# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Recording what is already running: -p and -t.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

schedule engine running_process
running_process() {
	start_target 'thread{ wait:0 a1 outer{ c3 } a1 } outer{ serve } serve join'
	attach -p "$target" --in outer
	# This call was under way when the recording started.
	act a1
	act end
	act 'a1 outer{ b2 } post:0 join fork{ a1 outer{ d4 } } thread{ a1 outer{ e5 } } join'
	act 'thread{ outer{ f6 post:1 wait:2 a1 } } wait:1'
	detach
	act 'post:2 unprobed outer{ a1 }'
	end_target
	expect_marks "b=2 c=3 d=4 e=5 f=6"
	expect_windows 4 1
}

# The last thread of each relay descends from threads born during the set-up. Its mark c shows that
# they were not missed, and the lack of any a that they did not escape the gate.
schedule engine threads_born_meanwhile in_guest
threads_born_meanwhile() {
	start_target 'repeat:4{ relay{ a1 nap:20000 last{ outer{ c1 } a1 } } } serve'
	attach -p "$target" --in outer
	act 'nap:100000 halt'
	detach
	end_target
	expect_marks c=4
	expect_windows 4
	expect_text record.err 'sampling: per-cpu, as the target starts or ends tasks'
	expect_that "samples dropped" "$(account samples dropped) >= 8"
}

in_epoll_wait() { grep -qs -e ep_poll -e epoll_wait /proc/"$1"/task/*/wchan; }

schedule engine blocked_target_is_not_interrupted
blocked_target_is_not_interrupted() {
	start_target 'catch:18 thread{ epoll outer{ b1 } } serve' >signals
	eventually in_epoll_wait "$target"
	attach -p "$target" --in outer
	act 'halt join'
	detach
	end_target
	expect_marks b=1
	expect "signals seen by the target" "$(<signals)" ""
}

schedule tool stopped_target_stays_stopped
stopped_target_stays_stopped() {
	start_target serve
	freeze "$target"
	attach -p "$target" --in outer
	expect "the target's state" "$(state_of "$target")" T
	kill -CONT "$target"
	act 'a1 outer{ b2 }'
	detach
	end_target
	expect_marks b=2
}

schedule tool two_processes
two_processes() {
	local child

	start_target 'fork{ wait:0 a1 outer{ c3 } } serve'
	child=$(pgrep -P "$target")
	attach -p "$target,$child" --in outer
	act 'a1 outer{ b2 } post:0 join'
	detach
	end_target
	expect_marks "b=2 c=3"
	expect_windows 2
}

schedule engine one_thread
one_thread() {
	start_target 'thread{ serve } wait:0 outer{ c3 post:1 wait:0 } join'
	attach -t "$actor" --in outer --scope all
	# The main thread is not recorded, so its call opens nothing.
	act 'post:0 wait:1 a1 post:0 outer{ b2 } a1'
	detach
	end_target
	expect_marks b=2
	expect_windows 1
}

schedule tool ends_with_the_target_and_its_children
ends_with_the_target_and_its_children() {
	start_target serve
	start "${marks[@]}" -p "$target" --in outer
	once_started is_live
	act 'outer{ b2 }'
	tell 'fork{ serve } exit:0'
	hear
	wait "$target"
	act 'a1 outer{ c3 }'
	end_actor
	expect_marks "b=2 c=3"
}

schedule tool command_beside_a_target_is_not_recorded
command_beside_a_target_is_not_recorded() {
	start_target serve
	record "${marks[@]}" -p "$target" --in outer --scope all -- actor 'outer{ a5 }'
	end_target
	expect_marks ""
	expect_windows 0
}
