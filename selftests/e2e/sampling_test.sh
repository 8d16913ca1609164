# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --sampling, and that attaching leaves the target alone. Only guests are sampled on every CPU.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

expect_sampling() { expect_text summary.json "\"sampling\": *\"$1\""; }

# wrap_perf COMMANDS: run those shell commands before each perf that is to record.
wrap_perf() {
	local real

	real=$(command -v perf)
	cat >perf <<-END
		#!/bin/sh
		case \$* in *--control*) echo >>tries; $1 ;; esac
		exec $real "\$@"
	END
	chmod +x perf
	via=(env PATH="$PWD:$PATH")
}

# A stop, a signal or any other wake-up would show as a switch of the sleeping thread.
switches_of() { grep -h -E 'ctxt_switches|^State' /proc/"$1"/task/*/status; }

is_asleep() { ! grep -qs '^State:.R' /proc/"$1"/task/*/status; }

schedule engine target_is_never_woken
target_is_never_woken() {
	local before

	start_target 'fork{ wait:0 } thread{ epoll } serve'
	eventually is_asleep "$target"
	before=$(switches_of "$target")
	attach -p "$target" --in outer
	detach
	expect "the target's switches" "$(switches_of "$target")" "$before"
}

schedule tool quiet_target_is_sampled_per_task
quiet_target_is_sampled_per_task() {
	start_target 'thread{ wait:0 } serve'
	attach -p "$target"
	act 'b2 post:0 join fork{ c3 } join'
	detach
	expect_marks "b=2 c=3"
	expect_sampling per-task
	expect_text record.err 'sampling: per-task'
}

# With no trigger, only the choice of tasks keeps the bystander out.
schedule system bystanders_stay_out
bystanders_stay_out() {
	local options

	start_target 'fork{ repeat:3{ wait:0 outer{ c1 } post:1 } } serve'
	for options in '' '--in outer --scope all' '--under outer'; do
		# shellcheck disable=SC2086 # several words
		attach -p "$target" $options
		act 'thread{ outer{ b2 wait:2 } } post:0 wait:1 fork{ outer{ d3 } post:1 } wait:1'
		actor 'a5 outer{ a5 }'
		act post:2
		detach
		samples addr
		expect_text <(tally) '^b=2 c=1 d=3$'
		expect_sampling per-cpu
		expect_text record.err 'per-cpu, as the target has children'
		[[ $options != --in* ]] || expect_text record.err 'other processes that run the probed code'
	done
}

schedule system command_on_every_cpu
command_on_every_cpu() {
	start_target 'thread{ loop{ a1 nap:1000 } } serve'
	record "${marks[@]}" --sampling per-cpu -- actor 'b2 fork{ c3 } nap:100000 join'
	expect_marks "b=2 c=3"
	expect_sampling per-cpu
}

schedule system one_thread_on_every_cpu
one_thread_on_every_cpu() {
	start_target 'thread{ serve } wait:0 a3 post:1 join'
	start "${marks[@]}" --sampling per-cpu -t "$actor"
	once_started is_live
	act 'b2 post:0 wait:1 thread{ a1 } join'
	end_actor
	expect_marks b=2
}

schedule system ends_with_the_last_descendant
ends_with_the_last_descendant() {
	start_target 'fork{ wait:0 serve } serve'
	start "${marks[@]}" -p "$target" --in outer --windows
	once_started is_live
	tell 'outer{ b2 } post:0 exit:0'
	hear
	wait "$target"
	act 'nap:600000 a1 outer{ c3 }'
	end_actor
	samples addr
	expect marks "$(tally)" "b=2 c=3"
	expect_sampling per-cpu
}

schedule tool a_birth_means_another_try
a_birth_means_another_try() {
	start_target serve
	wrap_perf '[ -e born ] || { touch born; echo "thread{ wait:0 a1 outer{ c3 } }" >cue; read -r _ <answer; }'
	attach -p "$target" --sampling per-task --in outer
	act 'outer{ b2 } post:0 join'
	detach
	expect_marks "b=2 c=3"
	expect_that "starts of perf" "$(wc -l <tries) >= 2"
}

schedule tool endless_births_are_refused
endless_births_are_refused() {
	start_target serve
	wrap_perf 'echo "thread{ } join" >cue; read -r _ <answer'
	refused 'during each of 5 starts of perf.*leave out --sampling per-task' -p "$target" --sampling per-task
	expect "starts of perf" "$(wc -l <tries)" 5
}

# As perf can when a thread that it has listed dies.
schedule tool a_death_means_another_try
a_death_means_another_try() {
	start_target 'thread{ wait:0 } serve'
	wrap_perf '[ -e died ] || { touch died; echo "post:0 join nap:50000" >cue; read -r _ <answer; echo out of order >&2; exit 1; }'
	attach -p "$target" --sampling per-task --in outer
	act 'a1 outer{ b2 }'
	detach
	expect_marks b=2
	expect_no_text record.err 'out of order|perf ended'
	refused 'no_such_event.*perf ended before' -e no_such_event -p "$target"
}

schedule tool traced_target_and_two_recordings
traced_target_and_two_recordings() {
	local other

	open_stage
	strace -o /dev/null -e none actor serve &
	hear
	mkfifo other
	perfgate record "${marks[@]}" --sampling per-task -o other.data -p "$actor" --under inner -- \
		sh -c 'echo >other; read -r _ <other' 2>other.err &
	other=$!
	attach -p "$actor" --in outer
	read -r _ <other
	act 'a1 outer{ b2 } inner{ c3 }'
	detach
	echo >other
	wait "$other"
	expect_marks b=2
	samples addr -i other.data
	expect "the other's marks" "$(tally)" c=3
}

perf_spins() { [ "$(perf --version | awk -F '[ .]' '{ print $3 * 100 + $4 }')" -le 612 ]; }

schedule tool spinning_perf_is_reported
spinning_perf_is_reported() {
	start_target 'thread{ wait:0 } serve'
	attach -p "$target"
	act 'post:0 join'
	if perf_spins; then
		once_started grep -q 'perf now spins' record.err
		detach
		expect_text summary.json 'with --sampling per-cpu'
	else
		act nap:2000000
		detach
		expect_no_warning
	fi
}

schedule tool contradictions
contradictions() {
	refused "there is no sampling 'cpu'" --sampling cpu -- touch started
	refused 'sample on CPUs' --sampling per-task -a -- touch started
	refused 'contradicts' --sampling per-cpu --per-thread -- touch started
}
