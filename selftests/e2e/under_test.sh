# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --under and --not-under: the walk itself, and how it combines with the rest.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# expect_decided TALLY: every stack was walked to a verdict.
expect_decided() {
	expect_marks "$1"
	expect "samples.undecided" "$(account samples undecided)" 0
	expect_no_warning
}

# expect_undecided REASON COUNT
expect_undecided() {
	expect "undecided.$1" "$(account undecided "$1")" "$2"
	expect "samples.undecided" "$(account samples undecided)" "$2"
}

# A walk that meets a new file asks for its table. perfgate answers before the second request.
wait_for_tables() { act "$1" && control status && control status; }

schedule engine keeps_what_is_under
keeps_what_is_under() {
	record "${marks[@]}" -g --under outer --under in_library --not-under twin -- actor 'a1
		outer{ b2 inner{ c3 twin{ a1 } } uname:d4 thread{ a1 outer{ e5 } } join fork{ e1 } join }
		twin{ outer{ a1 } } library{ f6 } uname:a1 outer{ exec{ a1 outer{ b1 } } }'
	expect_marks "b=3 c=3 d=4 e=6 f=6" -G
	expect "samples.undecided" "$(account samples undecided)" 0
	expect_windows 0
	expect_no_warning
	expect_text err 'stacks: [0-9]+ walked, 0 undecided'
}

schedule engine joins_a_call_under_way
joins_a_call_under_way() {
	start_target 'outer{ serve } serve'
	attach -p "$target" --under outer
	act 'b2 unprobed thread{ a1 outer{ c3 } } join'
	act end
	act 'a1 outer{ d4 }'
	detach
	end_target
	expect_decided "b=2 c=3 d=4"
}

schedule engine combines_with_a_trigger_and_the_switch
combines_with_a_trigger_and_the_switch() {
	start_actor --in inner --under outer --off
	act 'outer{ inner{ a1 } }'
	control on
	act 'inner{ a1 } outer{ a1 inner{ b2 } } inner{ outer{ c3 } a1 }'
	end_actor
	expect_decided "b=2 c=3"
	expect_windows 4
}

schedule tool combines_with_every_trigger
combines_with_every_trigger() {
	record "${marks[@]}" --under outer --app -- actor 'outer{ a1 app_begin b2 } a1 app_end'
	expect_decided b=2
	record "${marks[@]}" --under outer --from inner%return --to twin -- \
		actor 'outer{ a1 inner{ } b2 } a1 outer{ c3 twin{ a1 } }'
	expect_decided "b=2 c=3"
	record "${marks[@]}" --under outer --in syscall:uname -- actor 'uname:a1 outer{ a1 uname:b2 }'
	expect_decided b=2
	record "${marks[@]}" --under outer --in inner --windows -- actor 'inner{ a1 outer{ b2 } }'
	expect_decided b=2
	# The next recording takes the place of the windows file too.
	record "${marks[@]}" --under outer -- actor 'outer{ b2 }'
	expect "the files" "$(echo perf.data*)" "perf.data perf.data.old perf.data.old.windows"
	record "${marks[@]}" --under outer -- actor 'outer{ b2 }'
	expect "the files" "$(echo perf.data*)" "perf.data perf.data.old"
}

schedule tool not_under_alone
not_under_alone() {
	record "${marks[@]}" --not-under outer -- actor 'b2 outer{ a1 inner{ a1 } } inner{ c3 }'
	expect_decided "b=2 c=3"
}

schedule kernel odd_stacks
odd_stacks() {
	record "${marks[@]}" --under 'wanted_*' -- stacks fibers coroutines vdso realigned deep bare_restorer
	expect_decided b=13
}

schedule tool odd_stacks_are_walked_to_their_ends
odd_stacks_are_walked_to_their_ends() {
	record "${marks[@]}" --not-under 'wanted_*' -- stacks fibers coroutines vdso realigned deep
	expect_decided a=28
}

schedule kernel leaves_and_the_ends_of_functions
leaves_and_the_ends_of_functions() {
	record "${marks[@]}" --under 'wanted_*' -- stacks leaves
	expect_decided "b=5 c=1"
	record "${marks[@]}" --not-under 'wanted_*' -- stacks leaves
	expect_decided "a=7 d=1"
}

schedule tool stripped_program
stripped_program() {
	strip -o stripped "$bin/stacks"
	record "${marks[@]}" --under "./stripped:0x$(nm "$bin/stacks" | awk '$3 == "wanted_deep" { print $1 }')" \
		-- ./stripped deep
	expect_decided b=1
}

schedule kernel signals_and_unwinding
signals_and_unwinding() {
	record "${marks[@]}" --under 'gated_signal*' --under gated_longjmp --under gated_throw \
		--under gated_deep -- ways_cxx signal signal_below signal_above signal_disarmed longjmp \
		throw deep
	expect_decided b=71
}

schedule kernel many_mappings_that_change
many_mappings_that_change() {
	record "${marks[@]}" --under 'wanted_*' -- stacks many_mappings
	# A lookup that meets a change in the tree may fail. It must then be counted.
	samples addr
	expect_text <(tally) '^b=[0-9]+$'
	expect_that "marks kept or undecided" "$(tally | cut -d= -f2) + $(account samples undecided) >= 200"
}

# A timer's samples fall anywhere: in the PLT, in the loader's resolver, and in the kernel.
schedule tool timer_samples_in_library_calls
timer_samples_in_library_calls() {
	local lazy

	for lazy in '' 1; do
		via=(env LD_BIND_NOT="$lazy")
		record -B -N -e cpu-clock -F 5000 --under wanted_call -- stacks library_calls
		samples ip,sym
		expect_text samples "${lazy:+_dl_|}toascii"
		expect_no_text samples 'isblank|other_call|call_for_a_while'
		expect "samples.undecided" "$(account samples undecided)" 0
	done
}

# Only emulation makes the last few instructions of an exec last long enough to be sampled.
schedule kernel timer_samples_in_execs arch_is arm64
timer_samples_in_execs() {
	# They are longest with address randomisation, which this turns on again.
	via=(setarch "$(uname -m)")
	# shellcheck disable=SC2016
	record -B -N -e cpu-clock -F 5000 -g --keep-undecided --under "$bin/actor:outer" -- \
		sh -c 'i=0; while [ $((i += 1)) -le 100 ]; do "$0" "outer{ a9 }"; done' "$bin/actor"
	samples ip,sym
	expect_text samples el0t_64_sync
	expect_no_text samples load_elf_binary
}

schedule tool context_switches
context_switches() {
	record -B -N -e context-switches -c 1 --call-graph dwarf --under outer -- \
		actor 'inner{ nap:1000 } outer{ repeat:5{ nap:20000 } }'
	samples ip,sym
	expect "samples under outer" "$(grep -c ' outer$' samples)" "$(account samples kept)"
	expect_that "samples kept" "$(account samples kept) > 0"
	expect "samples.undecided" "$(account samples undecided)" 0
}

# Undecided samples

schedule tool too_deep_is_counted
too_deep_is_counted() {
	record "${marks[@]}" --under 'wanted_*' -- stacks too_deep too_deep too_deep deep
	expect_marks b=1
	expect_undecided too_deep 6
	expect_text err 'samples may be missing: [0-9.]+% of the stacks could not be walked, most often deeper'
}

schedule tool frame_pointers_prove_only_inside
frame_pointers_prove_only_inside() {
	record "${marks[@]}" --under 'wanted_*' -- stacks generated
	expect_marks b=1
	expect_undecided generated_code 10
	expect_text err '10 undecided and dropped: 10 in code that was generated'
	record "${marks[@]}" --under 'wanted_*' --keep-undecided -- stacks generated
	expect_marks "a=10 b=1"
	expect_text err 'may include samples from outside'
	record "${marks[@]}" --under 'wanted_*' -- stacks no_tables
	expect_marks b=1
	expect_undecided no_unwind_data 1
	record "${marks[@]}" --under 'wanted_*' --not-under descend -- stacks no_tables
	expect_marks ""
	expect_undecided no_unwind_data 2
}

schedule tool a_few_undecided_get_no_warning
a_few_undecided_get_no_warning() {
	local kinds=(no_tables)

	while [ ${#kinds[@]} -le 50 ]; do kinds+=(vdso); done
	record "${marks[@]}" --under 'wanted_*' -- stacks "${kinds[@]}"
	expect_undecided no_unwind_data 1
	expect_no_warning
}

schedule tool code_of_32_bits_is_counted
code_of_32_bits_is_counted() {
	record "${marks[@]}" --under "$bin/actor:outer" -- fault32
	expect_that "undecided.32_bit" "$(account undecided 32_bit) > 0"
	expect_text err 'most often in 32-bit code'
	record "${marks[@]}" --not-under syscall:uname -- fault32
	expect_that "undecided.32_bit" "$(account undecided 32_bit) > 0"
}

# Nothing that is outside can be in pushes_first(), where the inner perfgate has its probe.
schedule tool trap_of_another_tracer
trap_of_another_tracer() {
	record -B -N -e cpu-clock -F 5000 --call-graph dwarf,64 --not-under "$bin/stacks:wanted_pushes" -- \
		perfgate record -B -N -o other.data --in pushes_first -- stacks pushes
	samples comm,ip,sym --max-stack 200
	expect_no_text samples pushes_first
	# Only x86's breakpoint leaves registers that are those of no instruction.
	[ "$arch" != x86 ] || expect_that "undecided.in_probe" "$(account undecided in_probe) > 0"
}

schedule tool nothing_kept_is_explained
nothing_kept_is_explained() {
	record "${marks[@]}" --under outer --max-overhead 5 -- actor a3
	expect_text summary.json '--max-overhead applies to triggers'
	expect_text summary.json '--under outer kept none of [0-9]+ samples'
}

# Files

# One of two processes runs a copy of the other's program, which was in no list at the start.
schedule kernel file_met_later
file_met_later() {
	local shell

	cp "$bin/actor" "$bin/libactor.so" .
	start_target serve
	mkdir later
	(cd later && open_stage && read -r _ <cue && exec ../actor serve) &
	shell=$!
	eventually test -p later/answer
	attach -p "$target,$shell" --under outer --under in_library
	exec {cue}<>later/cue {answer}<>later/answer
	act go
	wait_for_tables 'library_twin{ a1 }'
	act 'a1 outer{ b2 } library{ c3 }'
	detach
	expect_marks "b=2 c=3"
	expect_that "undecided.table_pending" "$(account undecided table_pending) > 0"
	expect_text record.err 'tables loaded during the recording: [^:]*libactor.so'
}

schedule kernel file_rewritten_in_place
file_rewritten_in_place() {
	cp -p "$bin/actor" "$bin/libactor.so" .
	# The same bytes, size and time of modification, but outer() and its verb have another name.
	sed 's/outer\x00/OUTER\x00/g' actor >renamed
	touch -r actor renamed
	record "${marks[@]}" --under ./actor:outer -- sh -c "./actor 'outer{ b2 }'
		cp --preserve=timestamps renamed actor; ./actor 'OUTER{ a5 }'"
	expect_marks b=2
}

# As by an upgrade. That changes the file's key, and a new mapping makes the filter look again.
schedule tool file_deleted_meanwhile
file_deleted_meanwhile() {
	cp "$bin/actor" "$bin/libactor.so" .
	open_stage
	start "${marks[@]}" --under ./actor:outer --under in_library -- ./actor serve
	hear_command
	act 'outer{ b2 }'
	rm actor libactor.so
	wait_for_tables 'fork{ } join library{ fork{ } join }'
	act 'a1 outer{ c3 } library{ d4 }'
	end_actor
	expect_marks "b=2 c=3 d=4"
}

# On overlayfs, a mapping's file is not the one that stat() shows.
schedule tool container_on_overlayfs
container_on_overlayfs() {
	mkdir lower empty merged
	cp "$bin/actor" "$bin/libactor.so" lower
	open_stage
	unshare --mount --pid --fork sh -c 'mount -t overlay -o lowerdir=lower:empty none merged &&
		exec merged/actor serve' &
	hear
	attach -p "$(pgrep -P $!)" --under outer --under in_library
	act 'a1 outer{ b2 } library{ c3 }'
	detach
	tell end
	expect_decided "b=2 c=3"
}

schedule kernel library_loaded_again_and_again
library_loaded_again_and_again() {
	cp "$bin/libactor.so" copy.so
	record "${marks[@]}" --under "$bin/libactor.so:in_library" -- stacks reloads
	expect_marks b=3
}

# The kernel

schedule engine kernel_function_and_system_call
kernel_function_and_system_call() {
	record "${marks[@]}" --under 'kernel:*sys_newuname' --not-under outer -- \
		actor 'a1 uname:b2 outer{ uname:a1 }'
	expect_decided b=2
	record "${marks[@]}" --not-under syscall:uname --under outer -- actor 'a1 outer{ b2 uname:a1 }'
	expect_decided b=2
}

# The wrapper only loads the arguments, and jumps to ksys_write(). arm64's compiled kernel has no tail calls.
schedule kernel tail_call_in_the_kernel_is_warned_of 'in_guest && arch_is x86'
tail_call_in_the_kernel_is_warned_of() {
	record "${marks[@]}" --under 'kernel:__x64_sys_write' -- true
	expect_text summary.json '__x64_sys_write can end in a tail call[^"]*use --in kernel:'
	record "${marks[@]}" --under 'kernel:__x64_sys_write' --under kernel:ksys_write -- true
	expect_no_text summary.json 'tail call'
}

schedule system every_process
every_process() {
	start_target serve
	attach -a --under "$bin/actor:outer"
	act 'a1 outer{ b2 } a1'
	actor 'a1 outer{ c3 thread{ a1 } join }'
	detach
	end_target
	expect_marks "b=2 c=3"
}

# Before the start

schedule tool dry_run_lists_the_ranges
dry_run_lists_the_ranges() {
	local start size
	local -A uname=([x86]=63 [arm64]=160)

	read -r start size _ < <(nm -S "$bin/actor" | grep ' outer$')
	record --dry-run --under outer --not-under syscall:uname -- actor 'exec{ }'
	expect_text out "under function $(printf '0x%x-0x%x' "0x$start" $((0x$start + 0x$size))) outer in [^ ]*/actor"
	expect_text out $'(^|\n)not-under syscall '"${uname[$arch]}"$' uname\n'
	expect_text out 'table [0-9]+ rows for [^ ]*libc.so.6'
	[ ! -e perf.data ] || fail "a dry run has recorded"
}

schedule tool bad_requests
bad_requests() {
	local many=()

	refused 'names nothing' --under '' -- touch started
	refused 'names nothing' --not-under kernel: -- touch started
	refused 'is a point' --under outer%return -- touch started
	refused 'is a point' --under usdt:a:b -- touch started
	refused 'did you mean outer' --under outre -- actor
	refused 'repeat the option' --under outer,inner -- actor
	refused 'looks like an option' --under -g -- actor
	refused 'write FILE:FUNC.*kernel:FUNC' --under outer -- env actor
	refused 'both under' --under outer --not-under outer -- actor
	refused 'no system call' --under syscall:unaem -- touch started
	refused 'the limit is 128' --under 'kernel:*alloc*' -- touch started
	refused 'call graphs end after 2 frames' --under kernel:ksys_read --call-graph fp,2 -- touch started
	refused 'needs a stack to walk' --keep-undecided -- touch started
	refused 'needs windows to time' --under outer --windows -- actor
	refused 'needs windows to time' --not-under outer --slower-than 1ms -- actor
	while [ ${#many[@]} -le 128 ]; do many+=(--under outer); done
	refused 'more than 64 times' "${many[@]}" -- actor
}

schedule engine tracepoint_event_is_refused
tracepoint_event_is_refused() {
	refused 'cannot gate the tracepoint.*no filter sees' --under outer -e sched:sched_switch -- actor
}
