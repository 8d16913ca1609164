# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfgate attach, on perf and on other profilers.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# The profiler in selftests/targets/profilers, as $profiler.
start_sampler() {
	mkfifo orders replies
	exec {orders}<>orders {replies}<>replies
	sampler <orders >replies 2>sampler.err &
	profiler=$!
}

# order LINE...: the last answer is $reply.
order() {
	local line

	for line; do
		echo "$line" >&"$orders"
		read -r -t $((60 * patience)) -u "$replies" reply || fail "no answer to '$line'"
	done
}

# sample_target [WORD...]: an actor, and a sampler with one event on it.
sample_target() {
	start_target serve
	start_sampler
	order "open $target $*"
}

expect_sampled() {
	order marks
	expect marks "$reply" "$1"
}

# start_perf OPTION...: a perf record of marks, as $profiler.
start_perf() {
	mkfifo perf.control perf.ack
	exec {perf_control}<>perf.control {perf_ack}<>perf.ack
	perf record "${marks[@]}" --no-bpf-event --control fifo:perf.control,perf.ack "$@" 2>perf.err &
	profiler=$!
	echo ping >&"$perf_control"
	read -r -t $((60 * patience)) -u "$perf_ack" || fail "perf does not answer"
}

# expect_recorded TALLY: once perf has been stopped.
expect_recorded() {
	echo stop >&"$perf_control"
	wait "$profiler"
	samples addr
	expect marks "$(tally)" "$1"
}

says() { [[ -e record.err && $(<record.err) == *"$1"* ]]; }

# gate_profiler OPTION...: in the background, as $recorder.
gate_profiler() {
	symbols_for "$@"
	rm -f record.err
	env --default-signal perfgate attach --engine "$engine" --name "$gate" \
		--summary summary.json "$@" "$profiler" 2>record.err &
	recorder=$!
	once_started says 'perfgate: gating '
}

ungate() { kill -INT "$recorder" && finish 0; }

# attach_refused REGEX OPTION...
attach_refused() {
	try attach --engine "$engine" --duration 1ms "${@:2}" "$profiler"
	expect_refusal "$1"
}

# ended_early REGEX: the gate has given up by itself, for this cause.
ended_early() {
	finish 125
	cp record.err err
	expect_refusal "$1"
	expect_text summary.json 'the gate ended early'
}

# holds N: a perfgate without probes has so many links or gates, and no copy of an event.
holds() {
	local kinds

	kinds=$(readlink /proc/"$recorder"/fd/* || true)
	[[ $kinds != *'[perf_event]'* ]] || return
	if [ "$engine" = bpf ]; then
		[ "$(cat /proc/"$recorder"/fdinfo/* 2>/dev/null | grep -c '^link_type:.perf')" = "$1" ]
	else
		# With the one that found the engine.
		[ "$(grep -c '^anon_inode:.*gate' <<<"$kinds")" = $(($1 + 1)) ]
	fi
}

# The window opens at system call 110 with the key 39, so only call 39 closes it.
schedule tool conditions_and_keys
conditions_and_keys() {
	local enter=tracepoint:raw_syscalls:sys_enter

	sample_target
	gate_profiler --from "$enter" --if 'arg1 == 110' --key arg1-71 --to "$enter" --key arg1
	act 'a1 syscall:102 a1 syscall:110 b1 syscall:102 b1 syscall:39 a1'
	expect_sampled b=2
	ungate
	expect_windows 1
}

# What differs by engine

schedule engine gates_until_killed
gates_until_killed() {
	start_target 'thread{ loop{ wait:0 a1 outer{ c3 } post:1 } } serve'
	start_sampler
	order "open $target" dup "open $target counting"
	act a1
	gate_profiler --in outer
	act 'a5 outer{ b2 } a5'
	expect_sampled "a=1 b=2"

	# A request makes perfgate look at once.
	order "open $(find "/proc/$target/task" -mindepth 1 -maxdepth 1 ! -name "$target" -printf %f)"
	control status
	act 'post:0 wait:1'
	expect_sampled c=3

	kill -KILL "$recorder"
	finish 137
	act 'a4 unprobed:20000 outer{ b1 } post:0 wait:1'
	expect_sampled "a=5 b=1 c=3"
}

schedule engine inherited_events_are_gated engine_is patch module
inherited_events_are_gated() {
	start_target 'fork{ wait:2 outer{ post:3 wait:2 } post:3 } serve'
	start_perf -p "$target"
	# One child has copies of the events by now, and the older one has none.
	act 'fork{ wait:0 a1 outer{ c3 } post:1 wait:0 f6 post:1 }'
	gate_profiler --in outer --scope all
	act 'a1 outer{ b2 } post:0 wait:1 thread{ a1 outer{ d4 } post:4 } wait:4'
	act 'post:2 wait:3 a1 post:2 wait:3'
	ungate
	act 'e5 post:0 wait:1 join'
	expect_recorded "b=2 c=3 d=4 e=5 f=6"
	expect_windows 3
}

schedule tool inherited_events_are_refused engine_is bpf
inherited_events_are_refused() {
	start_target serve
	start_perf -p "$target"
	attach_refused 'inherited.*--engine patch can.*--engine module can' --in outer
	act 'a1 unprobed thread{ b2 } join'
	expect_recorded "a=1 b=2"
}

schedule tool deferred_stacks_are_refused kernel_from 6.19
deferred_stacks_are_refused() {
	sample_target defer
	attach_refused "deferred call chains.*leave out 'defer'" --in outer
	# This perf may be too old to ask for them, so it inherits the event.
	order "become perfgate record -- touch started 2>err; echo \$?"
	status=$reply
	expect_refusal "deferred call chains.*leave out 'defer'"
	[ ! -e started ]
}

# Whether this engine holds signals back, by the table in docs/attach.md.
holds_signals() {
	[ "$engine" = patch ] ||
		{ [ "$engine" = bpf ] && printf '6.10\n%s\n' "$(uname -r)" | sort -CV; }
}

# signals_follow_the_gate SIGNALS ORDER...: so many come from ten marks, five of them in a window.
signals_follow_the_gate() {
	start_sampler
	order "${@:2}"
	if ! holds_signals; then
		attach_refused 'driven by signals.*--engine patch can' --in own_work
		expect_no_text err 'module can'
		return
	fi
	gate_profiler --in own_work
	# The first call faults the probes' own page in.
	order 'work 0' marks 'work 5'
	expect signals "$reply" "$1"
	expect_sampled b=5
	ungate
	expect_windows 2
}

schedule engine sigio
sigio() { signals_follow_the_gate 5 'open 0' sigio; }

schedule tool sigtrap
sigtrap() { signals_follow_the_gate 5 'open 0 sigtrap'; }

schedule engine profiler_with_a_program
profiler_with_a_program() {
	sample_target program
	if [ "$engine" != patch ]; then
		attach_refused $'in a BPF program\n  --engine patch can[^\n]*$' --off
		return
	fi
	gate_profiler --off
	act a7
	ungate
	expect_that "samples dropped" "$(account samples dropped) >= 7"
}

schedule engine closed_events_are_let_go
closed_events_are_let_go() {
	local with_all=2 with_one_closed=2

	# The filter has no gate to share, and holds each event.
	[ "$engine" != bpf ] || with_all=602 with_one_closed=601
	sample_target
	gate_profiler --off
	eventually holds 1
	# More than the kernel lists in one go. One listing finds them, so they share any gate.
	freeze "$recorder"
	order "many 600 $target disabled" "open $target"
	kill -CONT "$recorder"
	eventually holds "$with_all"
	act a50
	expect_sampled ""
	order close
	eventually holds "$with_one_closed"
	order clear
	eventually holds 0
	ungate
	expect ungated.events "$(account ungated events)" 601
	expect_that "samples dropped" "$(account samples dropped) >= 100"
}

schedule system whole_cpus
whole_cpus() {
	start_target 'cpu:0 serve'
	start_sampler
	taskset -apc 0 "$profiler" >/dev/null
	order 'open -1'
	gate_profiler --in "$bin/actor:outer" --in "$bin/sampler:own_work"
	order marks 'work 1' delegate
	act 'a1 outer{ c3 } a1'
	ungate
	expect_sampled c=3
	expect_windows 1
}

schedule system perf_top
perf_top() {
	start_target serve
	mkfifo keys
	exec {keys}<>keys
	perf top --stdio -e cpu-clock -F 97 -d 1 --no-bpf-event <&"$keys" >screen 2>top.err &
	profiler=$!
	eventually grep -q PerfTop screen
	gate_profiler --in "$bin/actor:outer"
	act 'spin:300000 outer{ spin:100000 }'
	kill -KILL "$profiler"
	finish 0
	expect_windows 1
	expect_that "samples dropped" "$(account samples dropped) > 0"
}

has_an_event_on_each_cpu() {
	[ "$(readlink /proc/"$profiler"/fd/* | grep -c perf_event)" -ge $((2 * $(nproc))) ]
}

# It counts in a BPF program, and has two events for each CPU: one samples, and one is for output.
schedule system bpftrace_profile 'engine_is patch && arch_is x86'
bpftrace_profile() {
	start_target 'a1 outer{ b1 } serve'
	bpftrace -e "software:page-faults:1 /pid == $target/ { @faults = count(); }" >counts 2>bpftrace.err &
	profiler=$!
	eventually has_an_event_on_each_cpu
	gate_profiler --in "$bin/actor:outer"
	act 'a100 outer{ b50 } a100'
	kill -TERM "$profiler"
	finish 0
	expect_windows 1
	# The probes' own pages fault too.
	expect_text counts $'@faults: 5[0-3](\n|$)'
}

# The rest

schedule tool perf_record
perf_record() {
	start_target serve
	start_perf -p "$target" --no-inherit
	act c3
	gate_profiler --in outer
	act 'a10 outer{ b2 } a10'
	ungate
	act d4
	expect_recorded "b=2 c=3 d=4"
	expect_windows 1
	expect_no_warning
	expect_that "samples dropped" "$(account samples dropped) >= 20"
	expect samples.kept "$(account samples kept)" null
	expect "the ungated interval" "$(account ungated events) $(account ungated total_ms)" "0 0"
}

is_gated() { act a1 && order marks && [ -z "$reply" ]; }

schedule tool late_event_is_bound_and_reported
late_event_is_bound_and_reported() {
	local before

	sample_target
	before=${EPOCHREALTIME/./}
	gate_profiler --in outer
	order close "open $target"
	eventually is_gated
	act 'a1 outer{ b2 }'
	expect_sampled b=2
	ungate
	expect ungated.events "$(account ungated events)" 1
	expect_that ungated.longest_ms "$(account ungated longest_ms) > 0"
	expect_that ungated.longest_ms "$(account ungated longest_ms) <= (${EPOCHREALTIME/./} - $before) / 1000 + 1"
	expect_text record.err 'ungated: 1 later event, for at most [0-9]+ ms'
}

schedule tool slow_binding_is_a_warning
slow_binding_is_a_warning() {
	sample_target
	gate_profiler --off
	freeze "$recorder"
	order "open $target"
	act 'a3 nap:150000'
	kill -CONT "$recorder"
	ungate
	expect_sampled a=3
	expect_that ungated.longest_ms "$(account ungated longest_ms) >= 150"
	expect_text summary.json 'took up to [0-9]+ ms to be bound'
}

schedule tool late_event_on_another_process
late_event_on_another_process() {
	local other

	actor 'loop{ nap:1000000 }' &
	other=$!
	start_target serve
	start_sampler
	order "open $other"
	gate_profiler --in outer --scope all
	act 'unprobed outer{ a1 }'
	order "open $target"
	control status
	act 'a1 outer{ b2 } a1'
	ungate
	expect_sampled b=2
	expect_windows 1
}

schedule tool only_recorded_threads_open_windows
only_recorded_threads_open_windows() {
	sample_target
	gate_profiler --in outer --scope all
	act 'thread{ outer{ post:0 wait:1 } } wait:0 a1 post:1 join outer{ b2 }'
	ungate
	expect_sampled b=2
	expect_windows 1
}

schedule tool late_event_that_cannot_be_gated
late_event_that_cannot_be_gated() {
	sample_target
	gate_profiler --off
	order "open $target read"
	ended_early 'reading counters in samples.*no engine can'
	order close
	act a2
	expect_sampled a=2
}

schedule tool late_inherited_event engine_is bpf
late_inherited_event() {
	sample_target
	gate_profiler --off
	order "open $target inherit"
	ended_early 'inherited.*--engine patch can'
}

schedule system late_signals engine_is module
late_signals() {
	sample_target
	gate_profiler --off
	order 'limit 1000'
	ended_early 'driven by signals.*--engine patch can.*--engine bpf can'
}

schedule tool disabled_event_stays_disabled
disabled_event_stays_disabled() {
	sample_target disabled
	gate_profiler
	act a3
	expect_sampled ""
	order enable
	act b2
	expect_sampled b=2
}

schedule tool mapped_event_outlives_its_descriptor
mapped_event_outlives_its_descriptor() {
	sample_target
	gate_profiler --off
	eventually holds 1
	order hide
	control status
	act a3
	expect_sampled ""
	order close
	eventually holds 0
	ungate

	order "open $target" hide "open $target"
	gate_profiler
	ungate
	expect_text summary.json 'descriptors it has closed'
}

schedule tool switch_reaches_it
switch_reaches_it() {
	sample_target
	gate_profiler --off
	act a5
	control on
	act b2
	control off
	act a5
	expect_sampled b=2
	control status
	expect_text out $'switch: off\n.*dropped: [1-9][0-9]'
	control reset
	control status
	expect_text out 'dropped: 0'
	try list
	expect_text out "$gate +$recorder +$engine +off +sampler\\[$profiler\\]"
}

schedule tool points_and_system_calls
points_and_system_calls() {
	sample_target kernel
	gate_profiler --from inner --to twin --in syscall:uname
	act 'a1 inner{ } b2 twin{ } a1 uname:c3'
	ungate
	expect_sampled "b=2 c=3"
	expect_windows 4
}

schedule tool application_opens_windows
application_opens_windows() {
	start_sampler
	order 'open 0'
	gate_profiler --app
	order 'work 3' delegate
	ungate
	expect_sampled b=3
	expect_windows 1
}

schedule tool program_opens_windows
program_opens_windows() {
	sample_target kernel
	gate_profiler --bpf "$bin/in_uname.bpf.o"
	act 'a1 uname:b3 a1'
	ungate
	expect_sampled b=3
	expect_windows 3
}

schedule tool lost_samples_are_counted_from_the_start_of_the_gate
lost_samples_are_counted_from_the_start_of_the_gate() {
	sample_target
	act a5000
	gate_profiler --in outer
	act 'a100 outer{ b7 }'
	ungate
	# The probes' own pages fault too.
	expect_that samples.lost "$(account samples lost) >= 7 && $(account samples lost) < 20"
}

schedule tool ends_with_the_profiler_or_in_time
ends_with_the_profiler_or_in_time() {
	sample_target
	try attach --off --duration 10ms "$profiler"
	expect "perfgate's status" "$status" 0
	act a1
	expect_sampled a=1

	gate_profiler
	echo end >&"$orders"
	finish 0
	expect_text record.err 'has exited'
	expect_no_warning
}

schedule tool main_thread_exits
main_thread_exits() {
	sample_target
	gate_profiler
	order retire
	ended_early 'main thread of sampler.* has exited'
}

schedule tool dry_run_binds_nothing
dry_run_binds_nothing() {
	sample_target
	try attach --dry-run --in outer --summary summary.json "$profiler"
	expect "perfgate's status" "$status" 0
	expect_text out "entry outer $bin/actor"
	[ ! -e summary.json ] || fail "a dry run wrote a summary"
}

schedule tool bad_requests
bad_requests() {
	start_target serve
	start_sampler
	order "open $target counting"
	attach_refused 'has no sampling event'
	order "open $target"
	attach_refused 'did you mean outer' --in outre
	attach_refused 'did you mean --scope' --scop all
	attach_refused 'only gate options' -g
	attach_refused 'second process id' "$target"
	attach_refused 'has no --to' --from outer
	attach_refused 'cannot write' --summary missing/summary.json
	profiler=perf attach_refused 'not a process id'
	profiler=2147483647 attach_refused 'there is no process'
	profiler=--off attach_refused 'no profiler is named'
	gate_profiler
	attach_refused 'a gate already'
	order "open $target read"
	ended_early 'no engine can'
	attach_refused 'no engine can'
}

schedule tool under_a_function
under_a_function() {
	sample_target
	gate_profiler --under outer
	act 'a1 outer{ b2 } a1'
	ungate
	act c3
	expect_sampled "b=2 c=3"
	attach_refused 'no use for the patch engine' --under outer --engine patch
	order "open $target inherit"
	attach_refused '--under cannot gate .*inherited' --under outer
}
