# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every way out of a function. The programs are in selftests/targets/exits.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# For each kind: its marks inside, and its windows that are closed and abandoned.
declare -A right=(
	[returns]='3 3 0' [cold]='8 3 0' [tail]='4 2 0' [around_callee]='4 1 0' [plt]='4 2 0'
	[indirect]='8 3 0' [table]='6 7 0' [framed_table]='13 7 0' [mutual]='15 5 0'
	[deep]='12 2 0' [hundred_deep]='1 1 0' [longjmp]='5 2 0' [setcontext]='1 1 0' [fiber]='2 1 0'
	[signal]='12 5 0' [signal_below]='12 5 0' [signal_above]='12 5 0' [signal_disarmed]='11 4 0'
	[pthread_exit]='4 2 0' [pthread_cancel]='4 2 0' [throw]='7 2 0' [catch]='7 2 0'
	[destructors]='1 1 0' [fork]='2 1 0' [vfork]='3 2 0' [clone]='2 1 0' [exec]='2 1 1'
	[exit]='2 0 1' [musl]='2 2 0' [split]='6 6 0' [split_loop]='9 6 0' [branches]='5 5 0'
)

# How objdump shows each kind of jump.
declare -A shown=(
	[x86 jump]='jmp +[0-9a-f]+' [arm64 jump]=$'b\t[0-9a-f]+'
	[x86 call]='call +[0-9a-f]+' [arm64 call]=$'bl\t[0-9a-f]+'
	[x86 register]='jmp +\*%r' [arm64 register]=$'br\tx'
	[x86 slot]='jmp +\*0x[0-9a-f]+\(%rip\)' [arm64 slot]=$'br\tx'
	[x86 table]='jmp +\*0x[0-9a-f]+\(,%r' [arm64 table]=$'br\tx'
)

# unharmed OPTION... -- COMMAND...: record marks, with the output and status of a plain run.
unharmed() {
	local command=("$@") plain=0

	while [ "${command[0]}" != -- ]; do command=("${command[@]:1}"); done
	"${command[@]:1}" >expected || plain=$?
	try_record "${marks[@]}" "$@"
	expect "the status" "$status" "$plain"
	expect "the output" "$(<out)" "$(<expected)"
}

# expect_right KIND...
expect_right() {
	local kind each sum=(0 0 0) i

	for kind; do
		read -r -a each <<<"${right[$kind]}"
		for i in 0 1 2; do sum[i]=$((sum[i] + each[i])); done
	done
	expect_marks "b=${sum[0]}"
	expect_windows "${sum[1]}" "${sum[2]}"
	expect_no_warning
}

# exact PROGRAM FUNC KIND...
exact() {
	unharmed --in "$2" -- "$1" "${@:3}"
	expect_right "${@:3}"
}

# exact_stripped PROGRAM FUNC KIND...: FUNC goes by its address, and nothing else has a name.
exact_stripped() {
	cp "$bin/libcallee.so" .
	strip -o stripped "$bin/$1"
	exact ./stripped "./stripped:0x$(nm "$bin/$1" | awk -v name="$2" '$3 == name { print $1 }')" "${@:3}"
}

# has_code PROGRAM FUNC REGEX: the compiler has made the shape that the test is about.
has_code() {
	objdump --no-show-raw-insn --disassemble="$2" "$bin/$1" >code
	expect_text code "$3"
}

schedule kernel many_kinds_at_once
many_kinds_at_once() {
	exact ways_cxx 'ways_cxx:gated_*' returns cold tail around_callee plt indirect table framed_table \
		mutual hundred_deep longjmp setcontext fiber signal signal_below signal_above \
		signal_disarmed pthread_exit pthread_cancel throw catch destructors fork vfork clone exit
}

# Returns and jumps

schedule kernel several_returns
several_returns() { exact ways gated_returns returns; }

schedule tool work_before_the_first_probe_is_reported
work_before_the_first_probe_is_reported() {
	unharmed --in locked_first -- ways locked_first
	expect_windows 1
	expect_text summary.json 'starts with 1 instruction that the kernel cannot probe.*use --under'
	record "${marks[@]}" --under locked_first -- ways locked_first
	expect_marks b=1
}

schedule tool cold_part
cold_part() {
	has_code ways gated_cold 'gated_cold\.cold'
	exact ways gated_cold cold
	exact_stripped ways gated_cold cold
}

schedule tool direct_tail_call
direct_tail_call() {
	has_code ways gated_tail "${shown[$arch jump]} <callee>"
	exact ways gated_tail tail
	exact_stripped ways gated_tail tail
	exact ways gated_around_callee around_callee
}

schedule tool tail_call_into_a_library
tail_call_into_a_library() {
	local program

	has_code ways gated_plt "${shown[$arch jump]} <library_callee@plt>"
	has_code ways_now gated_plt "${shown[$arch jump]} <library_callee@plt>"
	has_code ways_noplt gated_plt "${shown[$arch slot]}"
	for program in ways ways_now ways_noplt; do exact "$program" gated_plt plt; done
}

schedule tool indirect_tail_call
indirect_tail_call() {
	has_code ways gated_indirect "${shown[$arch register]}"
	exact ways gated_indirect indirect
	exact ways_fixed gated_indirect indirect
	exact_stripped ways gated_indirect indirect
}

schedule tool unseen_return_cuts_the_window_short
unseen_return_cuts_the_window_short() {
	record --dry-run --in pointer_to_pointer -- ways
	expect_text err 'pointer_to_pointer.*jump through a pointer'
	unharmed --in pointer_to_pointer -- ways cut_short
	expect_marks b=3
	expect_windows 2
	expect_text summary.json '1 window ended early'
}

schedule tool jump_table_is_no_exit
jump_table_is_no_exit() {
	local program kind

	for kind in table framed_table; do
		has_code ways "gated_$kind" "${shown[$arch register]}"
		has_code ways_fixed "gated_$kind" "${shown[$arch table]}"
		for program in ways ways_fixed; do exact "$program" "gated_$kind" "$kind"; done
	done
}

schedule tool switch_in_a_split_or_padded_function arch_is x86
switch_in_a_split_or_padded_function() {
	local program

	nm "$bin/ways_split" >symbols
	expect_text symbols 'gated_split\.__part\.6'
	for program in ways_split ways_split_fixed ways_xray; do
		exact "$program" 'gated_split*' split split_loop
		record "${marks[@]}" --under gated_split_loop -- "$program" split split_loop
		expect_marks b=9
	done
	exact_stripped ways_split gated_split split
	exact_stripped ways_xray gated_split split
}

schedule tool mutual_tail_recursion
mutual_tail_recursion() {
	has_code ways gated_mutual "${shown[$arch jump]} <pong>"
	has_code ways pong "${shown[$arch jump]} <gated_mutual>"
	exact ways gated_mutual mutual
}

schedule tool deep_recursion
deep_recursion() {
	has_code ways gated_deep "${shown[$arch call]} <gated_deep>"
	exact ways gated_deep deep
}

# LLVM's unwind tables for arm64 may say that the frame is still there at a tail call.
schedule tool built_by_clang
built_by_clang() { exact ways_clang 'ways_clang:gated_*' tail plt indirect table framed_table mutual; }

schedule tool conditional_tail_calls_and_veneers arch_is arm64
conditional_tail_calls_and_veneers() { exact ways gated_branches branches; }

# The kernel puts no probe on this return, so ours goes on the instruction before it.
schedule kernel authenticating_returns arch_is arm64
authenticating_returns() {
	has_code ways_retaa gated_deep retaa
	exact ways_retaa 'ways_retaa:gated_*' returns cold tail indirect framed_table mutual hundred_deep
	record "${marks[@]}" --from gated_deep --to gated_deep%return -- ways_retaa hundred_deep
	expect_right hundred_deep
}

schedule kernel no_probe_in_an_exclusive_sequence arch_is arm64
no_probe_in_an_exclusive_sequence() {
	unharmed --in counts_exclusively -- ways exclusive
	expect_windows 2
	expect_text summary.json 'starts with 3 instructions that the kernel cannot probe'
}

# The kernel would carry the mark of the indirect call through the return, and BTI kill the program.
schedule kernel returns_to_guarded_code 'arch_is arm64 && grep -qw bti /proc/cpuinfo'
returns_to_guarded_code() {
	local function

	for function in only_returns jumps_to_return tests_first switches_to_return; do
		refused "$function.*BTI.*--under" --in "$function" -- unguarded
	done
	refused BTI --from only_returns --to works_first -- unguarded
	refused 'takes no probe' --under only_returns --slower-than 1ms -- unguarded
	unharmed --in switches_to_work --in works_first --in called_directly -- unguarded
	expect_windows 3
	unharmed --in call_back -- unguarded
	expect_windows 6
}

# Unwinding

schedule tool exceptions
exceptions() {
	local kind

	for kind in throw catch destructors; do
		exact ways_cxx "gated_$kind" "$kind"
		exact_stripped ways_static "gated_$kind" "$kind"
	done
}

schedule tool rust_panics
rust_panics() {
	unharmed --in panics::gated -- panics
	expect_text out 'round 0 panicked: true'
	expect_marks b=5
	expect_windows 3
	expect_no_warning
}

# In C, the unwinder is loaded only when the thread ends.
schedule tool thread_exit_and_cancellation
thread_exit_and_cancellation() {
	exact ways gated_thread_end pthread_exit pthread_cancel
	exact_stripped ways_static gated_thread_end pthread_exit pthread_cancel
}

schedule tool longjmp_and_setcontext
longjmp_and_setcontext() {
	has_code ways_fortified jump_to __longjmp_chk
	exact ways gated_longjmp longjmp
	exact ways_fortified gated_longjmp longjmp
	exact_stripped ways_static gated_longjmp longjmp
	exact ways gated_setcontext setcontext
}

schedule tool unseen_exits_are_reported
unseen_exits_are_reported() {
	unharmed --in unseen_exit -- ways unseen
	expect_marks b=2
	expect_windows 0 2
	expect_text summary.json '2 windows stayed open after the call was over'
}

schedule tool late_landing_is_no_clean_close
late_landing_is_no_clean_close() {
	local kind

	for kind in unseen_then_longjmp unseen_then_unwinding; do
		unharmed --in unseen_exit -- ways "$kind"
		expect_windows 0 1
		expect_text summary.json '1 window stayed open after the call was over'
	done
}

# The stack is deeper at the exit than it was in the call. Kernels differ in how that is seen.
schedule kernel unseen_exit_is_found_at_the_end
unseen_exit_is_found_at_the_end() {
	unharmed --in unseen_exit -- ways unseen_then_exit
	expect_windows 0 1
	expect_text summary.json '1 window stayed open after the call was over'
}

schedule tool longjmp_of_musl
longjmp_of_musl() {
	exact ways_musl gated_musl musl
	exact ways_musl_static gated_musl musl
	exact_stripped ways_musl_static gated_musl musl
}

schedule tool ocaml_exceptions arch_is x86
ocaml_exceptions() {
	unharmed --in 'camlRaises*gated*' -- raises
	expect_marks b=8
	expect_windows 8
	expect_no_warning
	record "${marks[@]}" --under 'camlRaises*gated*' -- raises
	expect_marks b=8
}

# Handlers that return, that call the function, and that leave by siglongjmp.
schedule tool signal_handlers
signal_handlers() {
	exact ways 'gated_signal*' signal signal_below signal_above
	exact ways 'gated_signal*' signal_disarmed
	has_code ways_fortified jump_out __longjmp_chk
	exact ways_fortified 'gated_signal*' signal signal_below signal_above
}

# Processes

schedule tool fork_inside
fork_inside() {
	exact ways gated_fork fork
	exact ways gated_clone clone
	unharmed --in gated_vfork --in gated_deep -- ways vfork
	expect_right vfork
}

schedule tool exec_and_exit_inside
exec_and_exit_inside() {
	unharmed --in gated_exec --in gated_deep -- ways exec
	expect_right exec
	exact ways gated_exit exit
	expect "the status" "$status" 7
}

# The calls under way end by a return and by a longjmp. New calls within them count.
schedule kernel calls_under_way_are_no_windows
calls_under_way_are_no_windows() {
	start_target 'setjmp{ outer{ outer{ serve } a1 outer{ c3 } a1 longjmp } } a1 outer{ d4 } a1 serve'
	attach -p "$target" --in outer
	act 'a1 outer{ b2 } a1'
	act end
	detach
	end_target
	expect_marks "b=2 c=3 d=4"
	expect_windows 3
	expect_no_warning
}

# Fibers and Go

schedule tool fiber_that_does_not_yield
fiber_that_does_not_yield() { exact ways gated_fiber fiber; }

schedule tool fiber_that_yields_is_reported
fiber_that_yields_is_reported() {
	unharmed --in gated_fiber -- ways yielding_fiber
	expect_marks "b=2 c=1"
	expect_windows 1
	expect_text summary.json "other fibers' work.* 2 times.*use --under"
}

schedule tool go_is_refused_and_unharmed
go_is_refused_and_unharmed() {
	strip -o stripped "$bin/goroutines"
	refused 'Go moves.*system call' --in main.descend -- goroutines
	refused 'Go moves' --in "$bin/goroutines:main.descend" -- sh -c goroutines
	refused 'Go moves' --in main.descend -- ./stripped
	# The way out that the refusal offers.
	record --in syscall:uname -- goroutines
	expect "the output" "$(<out)" "done"
	expect_windows 5
	# Go beside a gated program gets no probes.
	record "${marks[@]}" --in "$bin/ways:gated_tail" -- sh -c 'goroutines && ways tail'
	expect_right tail
}

schedule tool c_in_a_go_program
c_in_a_go_program() {
	local program

	for program in with_c with_c_static; do
		unharmed --in gated_in_c -- "$program"
		expect_marks b=12
		expect_windows 9
		expect_no_warning
		record "${marks[@]}" --under gated_in_c -- "$program"
		expect_marks b=12
	done
	# It calls back into Go, which moves the goroutine's stack meanwhile.
	record "${marks[@]}" --in c_courier -- go_shop_cgo cgo
	expect_marks "a=5 b=5"
	refused 'Go moves' --in main.main -- with_c
	refused "no function 'gated_in_d'" --in gated_in_d -- with_c
}

# Stacks and rates

# whole_stacks PROGRAM FUNC KIND REGEX: each mark's functions, innermost first, match REGEX.
whole_stacks() {
	local method

	for method in fp dwarf; do
		record "${marks[@]}" --call-graph "$method" --in "$2" -- "$1" "$3"
		samples addr,ip,sym --no-inline
		awk -v RS= -F '\n' '$1 ~ /^ *1b[0-9a-f]+( |$)/ {
			for (i = 2; i <= NF; i++) { split($i, frame, " "); printf "%s ", frame[2] }
			print ""
		}' samples >stacks
		expect "whole stacks by $method" "$(grep -cE "$4" stacks)" "${right[$3]%% *}"
	done
}

schedule tool stacks_are_whole
stacks_are_whole() {
	whole_stacks ways gated_tail tail '^mark (gated_tail|callee) play_tail main '
	whole_stacks ways gated_indirect indirect '^mark (.* )?play_indirect main '
	whole_stacks ways gated_deep hundred_deep '^mark (gated_deep ){100}play_hundred_deep main '
	# Later versions of perf print a C++ function's parameters.
	whole_stacks ways_cxx gated_throw throw '^mark .*gated_throw[^ ]* play_throw(\(\))? main '
}

# A thousand short windows, with as much work between them.
schedule tool clock_samples_are_from_inside
clock_samples_are_from_inside() {
	record -e cpu-clock -c 251000 -B -N --in gated_timed -- ways timed
	expect_windows 1000
	samples ip,sym
	expect_text samples burn_inside
	expect_no_text samples burn_outside
}

# The period runs on across windows that are shorter than it. Every seventh of 6,006 pokes
# overflows, and half of those fall inside. Each CPU has a period of its own, so the actor stays on one.
schedule tool inside_has_its_true_rate
inside_has_its_true_rate() {
	record -e mem:0x10000000:w:u -c 7 -B -N --in outer -- actor 'cpu:0 repeat:1001{ outer{ poke:3 } poke:3 }'
	expect_windows 1001
	expect "samples kept and dropped" "$(account samples kept) $(account samples dropped)" "429 429"
}

# The kernel maps this page into a process when it first steps over a probed instruction there.
has_stepped() { [[ $(<"/proc/$actor/maps") == *'[uprobes]'* ]]; }

# steps_for_a_second_tracer yes|no. The kernel emulates the push at the entry, so only the ret could
# need a step, and with one tracer it must take none.
steps_for_a_second_tracer() {
	start_actor --in outer
	act 'repeat:50{ outer{ b1 outer{ b1 } b1 } a1 }'
	! has_stepped || fail "the kernel stepped over a ret"
	# shellcheck disable=SC2016 # the inner shell expands it
	perfgate record -B -N -o other.data --summary other.json --sampling per-task -p "$actor" --in outer -- \
		sh -c 'echo "repeat:7{ outer{ c1 } a1 }" >cue; read -r _ <answer' 2>other.err
	expect "a step under two tracers" "$(has_stepped && echo yes || echo no)" "$1"
	end_actor
	expect_marks "b=150 c=7"
	expect_windows 57
	mv other.json summary.json
	expect_windows 7
}

# From 6.18 a probe may set registers, unless the kernel is hardened against it, which those of our
# guests are not.
schedule kernel ret_is_emulated_unless_another_probes_it 'arch_is x86 && in_guest && kernel_from 6.18 && unpatched'
ret_is_emulated_unless_another_probes_it() {
	steps_for_a_second_tracer yes
}

# The series' kernel does the ret itself, after every tracer has seen it.
schedule engine the_patched_kernel_steps_over_no_ret 'engine_is patch && arch_is x86'
the_patched_kernel_steps_over_no_ret() {
	steps_for_a_second_tracer no
}
