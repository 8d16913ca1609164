# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the probes cost, what is said of it, and what is done to keep it low.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

schedule tool the_account_gives_rate_and_cost
the_account_gives_rate_and_cost() {
	record -B -N --in outer -- actor 'repeat:20{ outer{ spin:2000 } }'
	expect_text err "overhead: about [0-9.]+% of the target's CPU time, at [0-9]+ windows a second and [0-9.]+ us each"
	# The busiest CPU's share is rate times cost only if the actor never moved.
	jq -e --argjson cpus "$(nproc --all)" '.overhead | (.windows_per_second * .window_ns / 1e7) as $whole
		| .windows_per_second > 0 and .windows_per_second <= 500 and .window_ns > 200
		and .window_ns == (.cost_ns / 20 | floor) and (.percent - 100 * .cost_ns / .cpu_ns | fabs) < 0.01
		and .busiest_cpu_percent < $whole * 1.01 and .busiest_cpu_percent > ([$whole / $cpus, 100] | min) * 0.99
		and (.exceeded | not)' summary.json
	expect_no_warning
	expect_warning_if_costly
}

# The warning is due above 5% of the target's CPU time, once the probes have taken 0.1 s in all.
expect_warning_if_costly() {
	expect "the warning" "$(jq '.warnings | any(test("^the probes took about [0-9]+% of"))' summary.json)" \
		"$(jq '.overhead.percent > 5 and .overhead.cost_ns > 1e8' summary.json)"
}

schedule tool hot_functions_earn_a_warning
hot_functions_earn_a_warning() {
	record -B -N --in outer --slower-than 1h -- actor 'cpu:0 repeat:500000{ outer{ } }'
	expect_warning_if_costly
	jq -e '.overhead.percent > 5' summary.json
	expect_text err "the probes took about [0-9]+% of the target's CPU time.*use --under.*such as a caller"
	expect_text err 'times are distorted'
}

schedule tool max_overhead_ends_the_recording
max_overhead_ends_the_recording() {
	start_target serve
	attach --in outer --max-overhead '0.2 %' -p "$target"
	act 'outer{ b3 } thread{ loop{ outer{ } } }'
	eventually grep -q 'recording has ended' record.err
	act 'halt join unprobed:0'
	detach
	end_target
	expect_marks b=3
	expect_text record.err 'the gate ended early.*--max-overhead is 0.2.*use --under'
	expect exceeded "$(account overhead exceeded)" true
}

# The actor gets a few percent of a CPU, so the probes never take 30% of a second.
schedule tool max_overhead_holds_on_a_busy_cpu
max_overhead_holds_on_a_busy_cpu() {
	local hog

	actor 'cpu:0 loop{ }' &
	hog=$!
	start_target 'cpu:0 serve'
	attach --in outer --max-overhead 30 -p "$target"
	renice -n 12 -p "$target"
	act 'thread{ loop{ outer{ } } }'
	eventually grep -q 'recording has ended' record.err
	kill "$hog"
	act 'halt join'
	detach
	end_target
	expect_text record.err "the gate ended early: its probes took about [0-9.]+% of the target's CPU time"
	jq -e '.overhead | .exceeded and .percent > 30 and .busiest_cpu_percent < 30' summary.json
}

schedule tool max_overhead_spares_an_idle_target
max_overhead_spares_an_idle_target() {
	start_target serve
	attach --in outer --max-overhead 0.5 -p "$target"
	act 'repeat:3{ outer{ b1 } } nap:1300000'
	detach
	end_target
	expect_marks b=3
	jq -e '.overhead | .percent > 0.5 and (.exceeded | not)' summary.json
}

rally='cpu:0 thread{ repeat:2000{ wait:0 post:1 } } repeat:2000{ post:0 wait:1 } join'

# Other tasks may come between the two threads, and such switches cost nothing more.
schedule kernel switches_are_in_the_estimate kernel_from 6.12
switches_are_in_the_estimate() {
	local switches

	record -B -N --in outer -- actor "$rally"
	switches=$(account overhead slowed_switches)
	expect_that "slowed switches" "$switches > 400 && $switches < 8000"
	expect_that "their cost" "$(account overhead cost_ns) > $switches * 20"
	# It ends by exit_group itself, since _Exit() has a probe on older kernels.
	record -B -N -i --in outer -- actor "$rally syscall:$(syscall_number exit_group)"
	expect "slowed switches and cost with -i" "$(account overhead slowed_switches) $(account overhead cost_ns)" "0 0"
}

schedule tool max_overhead_needs_no_window kernel_from 6.12
max_overhead_needs_no_window() {
	start_actor --in outer --max-overhead 0.5
	act 'cpu:0 thread{ loop{ post:0 wait:1 } } thread{ loop{ post:1 wait:0 } }'
	eventually grep -q 'recording has ended' record.err
	act 'halt post:0 post:1 join'
	end_actor
	expect_windows 0
	expect_text record.err 'the gate ended early.*--sampling per-cpu avoids'
}

# expect_cpu_ms LEAST MOST
expect_cpu_ms() {
	local ms=$(($(account overhead cpu_ns) / 1000000))

	expect_that "the target's CPU time" "$ms >= $1 && $ms <= $2"
}

# Not what the target used before, nor a bystander's. A spin is measured in CPU time.
schedule kernel cpu_time_is_that_of_all_recorded_tasks
cpu_time_is_that_of_all_recorded_tasks() {
	start_target 'spin:600000 serve'
	attach --in outer -p "$target"
	act 'thread{ spin:100000 } fork{ spin:100000 } join outer{ spin:100000 }'
	actor spin:600000
	detach
	end_target
	expect_cpu_ms 280 850
}

schedule kernel system_wide_cpu_time_is_that_of_the_probed_tasks in_guest
system_wide_cpu_time_is_that_of_the_probed_tasks() {
	start_target 'spin:600000 serve'
	attach --in "$bin/actor:outer" -a
	act 'fork{ spin:600000 } join spin:100000 outer{ spin:100000 } fork{ outer{ spin:100000 } } join'
	detach
	end_target
	expect_cpu_ms 280 850
}

schedule kernel bystanders_traps_are_not_the_targets_cost in_guest
bystanders_traps_are_not_the_targets_cost() {
	start_target serve
	attach --in outer --sampling per-cpu -p "$target"
	actor 'repeat:200{ outer{ } }'
	detach
	end_target
	expect "the target's cost" "$(account overhead cost_ns)" 0
	expect_text summary.json '"busiest_cpu_percent": *[0.]*[1-9]'
}

schedule tool percentages
percentages() {
	local typed

	for typed in 0 101 -1 five 5x 1e1 0x10 5%% 5,5 . '' nan; do
		refused 'is not a percentage' --max-overhead="$typed" -- touch started
	done
	for typed in 5 0.5 .5% '100 %'; do record --dry-run --max-overhead "$typed" -- true; done
}

# A kernel may let us do the ret ourselves, which must not hide it from the other.
schedule kernel two_gates_on_one_function
two_gates_on_one_function() {
	record "${marks[@]}" --in "$bin/actor:outer" -- perfgate record -B -N -o inner.data --summary inner.json \
		--engine "$engine" --in outer -- actor 'repeat:50{ outer{ b1 } a1 }'
	expect_marks b=50
	expect_windows 50
	mv inner.json summary.json
	expect_windows 50
}

# in_probes FILE: how many samples have a probe's trap or its handling in their stack.
in_probes() {
	samples ip,sym -i "$1"
	awk -v RS= '/ (asm_exc_int3|asm_exc_debug|el0_dbg|el0_brk64|el0_softstp|uprobe_notify_resume)\n/ { n++ } END { print n + 0 }' samples
}

# A plain perf watches the same run, to show that there were such samples to drop.
schedule tool probes_stay_out_of_the_profile
probes_stay_out_of_the_profile() {
	via=(perf record -q -B -N --no-bpf-event -g -e cpu-clock -F 997 -o plain.data --)
	record -B -N -g -e cpu-clock -F 10007 --in request -- calls 1 100000 3 0 0
	expect_that "samples in probes, without the gate" "$(in_probes plain.data) > 0"
	expect "samples in probes" "$(in_probes perf.data)" 0
	expect_text samples brief
}

schedule tool probes_that_share_an_offset_stay_out_of_the_profile
probes_that_share_an_offset_stay_out_of_the_profile() {
	via=(perf record -q -B -N --no-bpf-event -g -e cpu-clock -F 997 -o plain.data --)
	record -B -N -g -e cpu-clock -F 10007 --in first --in second -- traps first
	expect_that "samples in probes, without the gate" "$(in_probes plain.data) > 0"
	expect "samples in probes" "$(in_probes perf.data)" 0
}

# A page fault at a probe, or just after one, looks like the probe's trap.
schedule tool faults_at_a_probe_stay_in_the_profile
faults_at_a_probe_stay_in_the_profile() {
	local touch

	for touch in touch_at_once touch_after_step touch_after_emulation; do
		record -B -N -g --in "$touch" -- traps "$touch"
		samples ip,sym
		expect_that "samples in faults of $touch" "$(grep -c handle_mm_fault samples || true) > 20"
	done
}

links_to_sys_enter() {
	local id

	id=$(bpftool prog show name perfgate_sys_enter | grep -o '^[0-9]*' | tail -n 1)
	bpftool link | grep -c "prog $id " || true
}

schedule kernel system_calls_by_fentry_or_tracepoint in_guest
system_calls_by_fentry_or_tracepoint() {
	local links

	for links in 0 1; do
		[ "$links" = 0 ] || via=(without fentry)
		start_actor --in syscall:uname --in syscall:clock_nanosleep
		expect "links to the tracepoint" "$(links_to_sys_enter)" "$links"
		act 'a1 uname:b3 nap:1 a1'
		end_actor
		expect_marks b=3
		expect_windows 4
		rm cue answer
	done
}
