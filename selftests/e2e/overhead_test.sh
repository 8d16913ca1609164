# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the probes cost, what is said of it, and what is done to keep it low.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

schedule tool the_account_gives_rate_and_cost
the_account_gives_rate_and_cost() {
	record -B -N --in outer -- actor 'repeat:20{ outer{ spin:2000 } }'
	expect_text err 'overhead: about [0-9.]+% of the run, at [0-9]+ windows a second and [0-9.]+ us each'
	jq -e '.overhead | .windows_per_second > 0 and .windows_per_second <= 500 and .window_ns > 200
		and .percent > 0 and .percent < 5 and (.exceeded | not)' summary.json
	expect_no_warning
}

schedule tool hot_functions_earn_a_warning
hot_functions_earn_a_warning() {
	record -B -N --in outer --slower-than 1h -- actor 'repeat:500000{ outer{ } }'
	expect_text err 'the probes took about [0-9]+% of the run.*such as a caller'
	expect_text err 'times are distorted'
}

schedule tool max_overhead_ends_the_recording
max_overhead_ends_the_recording() {
	start_target serve
	attach --in outer --max-overhead '2 %' -p "$target"
	act 'outer{ b3 } thread{ loop{ outer{ } } }'
	eventually grep -q 'recording has ended' record.err
	act 'halt join unprobed:0'
	detach
	end_target
	expect_marks b=3
	expect_text record.err 'the gate ended early.*--max-overhead is 2'
	expect exceeded "$(account overhead exceeded)" true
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
schedule engine two_gates_on_one_function
two_gates_on_one_function() {
	record "${marks[@]}" --in "$bin/actor:outer" -- perfgate record -B -N -o inner.data --summary inner.json \
		--engine "$engine" --in outer -- actor 'repeat:50{ outer{ b1 } a1 }'
	expect_marks b=50
	expect_windows 50
	mv inner.json summary.json
	expect_windows 50
}

# The window holds no system call, so what falls in the kernel is ours, or an interrupt.
schedule tool probes_stay_out_of_the_profile
probes_stay_out_of_the_profile() {
	record -B -N -F 10007 --in request -- calls 1 100000 3 0 0
	samples ip
	expect_that "samples in the kernel" "$(grep -c ' ffff' samples || true) * 25 < $(wc -l <samples)"
}

# A page fault at a probe, or just after one, looks like the probe's trap.
schedule tool faults_at_a_probe_stay_in_the_profile
faults_at_a_probe_stay_in_the_profile() {
	local prologue

	for prologue in '' endbr64 nop; do
		gcc -O2 -xc - <<-END
			#include <sys/mman.h>
			asm(".type touch, @function; touch: $prologue; movb \$1, (%rdi); ret; .size touch, . - touch");
			void touch(char *);
			int main(void)
			{
				char *pages = mmap(0, 1 << 28, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
				for (long at = 0; at < 1 << 28; at += 4096) touch(pages + at);
			}
		END
		record -B -N -g --in touch -- ./a.out
		samples ip,sym
		expect_that "samples in faults after '$prologue'" "$(grep -c handle_mm_fault samples || true) > 20"
	done
}

links_to_sys_enter() {
	local id

	id=$(bpftool prog show name perfgate_sys_enter | grep -o '^[0-9]*' | tail -n 1)
	bpftool link | grep -c "prog $id " || true
}

schedule system system_calls_by_fentry_or_tracepoint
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
