# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --from and --to.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# No kernel has these system calls, so only the actor makes them.
pair=(--from syscall:1010 --to syscall:1011)
from=syscall:1010 to=syscall:1011

schedule kernel from_one_function_to_another
from_one_function_to_another() {
	record "${marks[@]}" --from outer --to inner -- \
		actor 'a1 outer{ b2 } b3 thread{ a1 } join inner{ a1 } a1 outer{ c1 inner{ a1 } a1 }'
	expect_marks "b=5 c=1"
	expect_windows 2
	expect_no_warning
}

schedule kernel from_a_return_to_a_return
from_a_return_to_a_return() {
	record "${marks[@]}" --from outer%return --to inner%return -- \
		actor 'outer{ a1 outer{ a1 } a1 } b1 inner{ b1 inner{ b1 } b1 } a1'
	expect_marks "b=4"
	expect_windows 1
}

schedule tool a_function_to_its_own_return_is_in
a_function_to_its_own_return_is_in() {
	record "${marks[@]}" --from outer --to outer%return -- \
		actor 'a1 outer{ b1 outer{ b1 } b1 } a1 setjmp{ outer{ c1 longjmp } } a1 outer{ d1 } a1'
	expect_marks "b=3 c=1 d=1"
	expect_windows 2 1
}

schedule tool one_point_ends_a_window_and_begins_the_next
one_point_ends_a_window_and_begins_the_next() {
	record "${marks[@]}" --from outer --to outer -- actor 'a1 repeat:5{ outer{ b1 } b1 }'
	expect_marks "b=10"
	expect_windows 4 1
}

schedule tool missing_to_costs_one_window
missing_to_costs_one_window() {
	local scope

	for scope in thread all; do
		record "${marks[@]}" "${pair[@]}" --scope "$scope" -- \
			actor "a1 $from b1 $from b1 $to a1 repeat:3{ $from c1 $to a1 }"
		expect_marks "b=2 c=3"
		expect_windows 4 1
		expect_text summary.json '1 window met no --to'
	done
}

schedule tool stray_to_does_nothing
stray_to_does_nothing() {
	local scope

	for scope in thread all; do
		record "${marks[@]}" "${pair[@]}" --scope "$scope" -- actor "$to $to a1 $from b2 $to $to a1"
		expect_marks "b=2"
		expect_windows 1
		expect_no_warning
	done
}

schedule engine ends_on_different_threads
ends_on_different_threads() {
	record "${marks[@]}" "${pair[@]}" --scope all -- \
		actor "a1 thread{ $from } join b2 fork{ c3 } join fork{ $to } join a1"
	expect_marks "b=2 c=3"
	expect_windows 1
}

schedule tool another_threads_to_is_stray
another_threads_to_is_stray() {
	record "${marks[@]}" "${pair[@]}" -- actor "$from thread{ a1 $to } join b2 $to a1"
	expect_marks "b=2"
	expect_windows 1
}

schedule tool pairs_beside_in
pairs_beside_in() {
	record "${marks[@]}" "${pair[@]}" --in outer --from usdt:perfgate:begin --to syscall:uname%return -- \
		actor "a1 $from b1 app_begin $to c1 outer{ uname:d1 e1 } a1 outer{ $from } f1 $to a1"
	expect_marks "b=1 c=1 d=1 e=1 f=1"
	expect_windows 5
}

schedule tool fork_inherits_and_exit_abandons
fork_inherits_and_exit_abandons() {
	record "${marks[@]}" "${pair[@]}" -- actor "$from fork{ b1 $to a1 } join $to a1
		thread{ $from c1 } join fork{ $from d1 exec{ a1 } } join"
	expect_marks "b=1 c=1 d=1"
	expect_windows 1 2
}

# Each verifier has its own limits.
schedule kernel the_most_pairs
the_most_pairs() {
	local pairs=() i

	for ((i = 0; i < 8; i++)); do pairs+=(--from outer%return --to inner%return); done
	record "${marks[@]}" "${pairs[@]}" --app --in twin -- actor 'outer{ a1 } b1 inner{ b1 } a1'
	expect_marks "b=2"
	expect_windows 8
	refused "more than 8 times" "${pairs[@]}" "${pair[@]}" -- touch started
}

schedule kernel tracepoints in_guest
tracepoints() {
	record "${marks[@]}" --from tracepoint:sched:sched_process_fork --to tracepoint:syscalls:sys_exit_uname \
		--from outer --to 'tracepoint:timer:hrtimer_[is][ne][it][tu]*' -- \
		actor 'a1 fork{ } join b2 uname:b1 a1 outer{ c1 } c1 nap:1 a1'
	expect_marks "b=3 c=2"
	expect_windows 2
}

schedule kernel kernel_functions in_guest
kernel_functions() {
	local by

	for by in fentry kprobes; do
		[ "$by" = fentry ] || via=(without fentry)
		record "${marks[@]}" --from "kernel:${sys}_getppid%return" --to "kernel:${sys}_newuname" -- \
			actor "a1 syscall:$(syscall_number getppid) b2 uname:a1 a1"
		expect_marks "b=2"
		expect_windows 1
	done
}

# The RFC's case: one thread sees a frame begin and another sees it end, and all between is sampled.
schedule system every_cpu_during_a_frame
every_cpu_during_a_frame() {
	start_target serve
	attach -a "${pair[@]}" --scope all
	act a2
	actor "$from"
	act 'b3 thread{ cpu:1 c4 } join'
	actor "$to"
	act a2
	detach
	end_target
	expect_marks "b=3 c=4"
	expect_windows 1
}

schedule tool dry_run_lists_points
dry_run_lists_points() {
	try record --dry-run --from outer --to syscall:uname%return --from usdt:perfgate:begin --to inner%return -- actor
	expect_text out $'(^|\n)from:1 outer [^\n]*/actor:0x'
	expect_text out $'(^|\n)to:1 syscall uname 63'
	expect_text out $'\nfrom:2 begin [^\n]*/actor:0x'
	expect_text out $'\nto:2 inner [^\n]*/actor:0x'
}

schedule tool never_reached
never_reached() {
	record "${marks[@]}" "${pair[@]}" -- actor a1
	expect_text err 'no recorded thread reached a --from point'
}

schedule tool bad_points
bad_points() {
	local run=(-- actor)

	refused "has no --to" --from outer "${run[@]}"
	refused "--from 'outer' has no --to" --from outer --from inner --to twin "${run[@]}"
	refused "has no --from" --to outer "${run[@]}"
	refused "names nothing" --from %return --to outer "${run[@]}"
	refused "is a point, not a span" --in outer%return "${run[@]}"
	refused "is a point, not a span" --in usdt:perfgate:begin "${run[@]}"
	refused "has no return" --from usdt:perfgate:begin%return --to outer "${run[@]}"
	refused "did you mean perfgate:begin" --from usdt:perfgate:begn --to outer "${run[@]}"
	refused "not a USDT probe's whole name" --from usdt:begin --to outer "${run[@]}"
	refused "not a tracepoint's whole name" --from tracepoint:sched_switch --to outer "${run[@]}"
	refused "did you mean tracepoint:sched:sched_switch" --from tracepoint:sched:sched_swich --to outer "${run[@]}"
}
