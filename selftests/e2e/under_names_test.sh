# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The code that a name means to --under. The programs are in selftests/targets/ranges and names.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# keeps NAME TALLY COMMAND...
keeps() {
	record "${marks[@]}" --under "$1" -- "${@:3}"
	expect_marks "$2"
	expect samples.undecided "$(account samples undecided)" 0
}

quietly_keeps() {
	keeps "$@"
	expect_no_warning
}

# made_of NAME PROGRAM KIND...: the compiler has made the shape that the test is about.
made_of() {
	record --dry-run --under "$1" -- "$2"
	expect "the kinds of range of $1" "$(awk '$1 == "under" { print $2 }' out | sort -u | xargs)" "${*:3}"
}

# by_address PROGRAM FUNC: its name in ./stripped, a copy of PROGRAM.
by_address() {
	cp "$bin/libtails.so" .
	strip -o stripped "$bin/$1"
	nm "$bin/$1" | awk -v name="$2" '$3 == name { print "./stripped:0x" $1 }'
}

# Names

schedule tool globs_files_and_addresses
globs_files_and_addresses() {
	local work

	quietly_keeps 'named_pie:work*' "b=6 c=3" named_pie
	work=$(by_address named_lld work)
	quietly_keeps "$work" b=6 ./stripped
	refused "not the start of a function" --under "./stripped:$(printf %#x $((${work#*:} + 1)))" -- ./stripped
	objcopy --only-keep-debug "$bin/named_lld" stripped.debug
	objcopy --add-gnu-debuglink stripped.debug stripped
	quietly_keeps work b=6 ./stripped
}

schedule tool ifunc_choices
ifunc_choices() {
	quietly_keeps picked e=3 named_pie
	quietly_keeps picked e=3 named_static
	keeps libc:memcpy b=5 copier
	expect_text err "memcpy.* shares its code with .*memmove"
}

schedule tool cxx_and_rust_names
cxx_and_rust_names() {
	quietly_keeps ns::f "b=1 c=1 d=2" mangled
	quietly_keeps 'void ns::f<long>(long*)' d=1 mangled
	keeps mycrate::shapes::Square::draw e=1 mycrate_legacy
	keeps mycrate::generic f=3 mycrate_v0
}

schedule tool folded_functions_are_warned_of
folded_functions_are_warned_of() {
	keeps first "b=1 c=1" folded
	expect_text err "first in .* shares its code with second"
}

# Clones and cold parts

schedule tool clones
clones() {
	quietly_keeps with_constant b=3 optimised
	quietly_keeps with_one_field c=1 optimised
	# One call is inlined and goes straight to the part. The other ends in a jump to mark().
	keeps guarded d=31 optimised
	expect_text err "guarded in .* tail call to mark"
}

schedule tool cold_parts
cold_parts() {
	local name

	made_of with_cold_part tails_pie cold function
	made_of with_early_cold_part tails_pie cold function
	quietly_keeps with_cold_part "b=2 c=1" tails_pie
	name=$(by_address tails_fixed with_cold_part)
	quietly_keeps "$name" "b=2 c=1" ./stripped
	name=$(by_address tails_pie with_early_cold_part)
	quietly_keeps "$name" c=1 ./stripped
}

schedule tool basic_blocks_as_sections arch_is x86
basic_blocks_as_sections() { quietly_keeps scattered "b=1 c=1 d=1 e=1" sections; }

# Inlined copies

schedule tool inlined_copies
inlined_copies() {
	local program

	made_of left::get copies_gcc inlined
	made_of partly copies_gcc function inlined
	for program in copies_gcc copies_clang copies_lto copies_split; do
		record "${marks[@]}" --under left::get --under Box::put --under partly -- "$program"
		expect_marks "b=2 d=2 f=2"
		expect_no_warning
	done
	quietly_keeps right::get c=2 copies_gcc
	quietly_keeps nesting "b=1 f=1" copies_gcc
	quietly_keeps 'partly(int)' f=2 copies_gcc
	# As a glob it would mean operator*= too.
	quietly_keeps 'Box::operator*' e=1 copies_gcc
	quietly_keeps 'copies_gcc:*::get' "b=2 c=2" copies_gcc
}

schedule tool inlined_copies_in_rust
inlined_copies_in_rust() {
	quietly_keeps inlined::step b=2 inlined_rust
	quietly_keeps inlined::Square::grow c=1 inlined_rust
}

schedule tool inlined_copies_by_a_debug_file
inlined_copies_by_a_debug_file() {
	objcopy --only-keep-debug --compress-debug-sections "$bin/optimised" stripped.debug
	objcopy --strip-all --add-gnu-debuglink stripped.debug "$bin/optimised" stripped
	quietly_keeps always_inlined e=1 ./stripped
}

schedule tool unreadable_debug_information_is_warned_of
unreadable_debug_information_is_warned_of() {
	LC_ALL=C sed 's/\.dwo\x00/.dwX\x00/g; s/copies_split-/missing.dwo\x00-/g' "$bin/copies_split" >program
	chmod +x program
	keeps partly f=1 ./program
	expect_text err "may miss inlined copies of partly: .* .dwo or .dwp file that is missing"
}

# Tail calls

schedule tool tail_calls_of_a_function_called_directly
tail_calls_of_a_function_called_directly() {
	local program name

	made_of called_directly tails_pie call function
	quietly_keeps called_directly "b=1 c=1" tails_pie
	quietly_keeps to_pointer "b=1 c=1" tails_pie
	quietly_keeps to_library "b=1 c=1" tails_pie
	for program in tails_pie tails_fixed tails_noplt; do
		quietly_keeps library_jumper "b=1 c=1" "$program"
	done
	name=$(by_address tails_fixed called_directly)
	quietly_keeps "$name" "b=1 c=1" ./stripped
}

schedule kernel tail_calls_of_a_sole_tail_caller
tail_calls_of_a_sole_tail_caller() {
	local name

	made_of hands_over tails_pie continuation function
	quietly_keeps hands_over "b=1 c=1" tails_pie
	made_of sole_tail_caller tails_pie function other-call tail-callee
	quietly_keeps sole_tail_caller "b=1 c=2" tails_pie
	name=$(by_address tails_fixed sole_tail_caller)
	quietly_keeps "$name" "b=1 c=2" ./stripped
}

schedule tool not_under_follows_tail_calls
not_under_follows_tail_calls() {
	record "${marks[@]}" --under last --not-under sole_tail_caller -- tails_pie
	expect_marks a=2
	expect_no_warning
}

schedule tool other_tail_calls_are_warned_of
other_tail_calls_are_warned_of() {
	keeps ambiguous "b=2 c=1" tails_pie
	expect_text summary.json "ambiguous in .* tail call to common.*--in follows"
	keeps ambiguous_to_pointer b=1 tails_fixed
	expect_text summary.json "tail call through a pointer.*--in follows"
	keeps inlined_jumper b=1 tails_pie
	expect_text summary.json "an inlined copy of inlined_jumper in .* tail call to common.*--in"
}

# Files that are mapped later

# with_plugin OPTION...: record the plugin's second round. perfgate has made its table by then.
with_plugin() {
	rm -f cue answer
	open_stage
	start "${marks[@]}" "$@" -- tails_pie "$bin/libtails_user.so"
	hear_command
	control status
	control status
	act again
	end_actor
}

# The first round has stacks that wait for the table.
pending='samples may be missing: [0-9.]+% of the stacks could not be walked, most often in a file whose table'

schedule tool late_library_by_its_name
late_library_by_its_name() {
	with_plugin --under libtails_user:in_plugin --under 'libtails_user:inlined_in_*'
	expect_marks "d=1 e=1"
	expect_no_warning "$pending|no file called libtails_user"
	with_plugin --under libtails_user:absent
	expect_text record.err "no function 'absent' in .*libtails_user.so"
}

schedule tool late_library_calls_into_the_program
late_library_calls_into_the_program() {
	with_plugin --under exported --under to_exported
	expect_marks "b=3 c=3"
	expect_no_warning "$pending"
}

schedule tool library_that_a_later_name_brings_in
library_that_a_later_name_brings_in() {
	with_plugin --under exported --under libtails_user:in_plugin \
		--under "$bin/libtails_user.so:inlined_in_plugin"
	expect_marks "b=2 c=2 d=1 e=1"
}

schedule tool late_library_that_takes_an_address_is_warned_of
late_library_that_takes_an_address_is_warned_of() {
	with_plugin --under library_jumper
	expect_text summary.json "libtails_user.so may reach library_jumper by a pointer.*--in"
}

# Messages

schedule tool in_offers_under
in_offers_under() {
	refused "inlined wherever it is called.*use --under" --in always_inlined -- optimised
	refused "Go moves its stacks.*use --under" --in main.main -- goroutines
	record --dry-run --in sometimes_inlined -- optimised
	expect_text err "also inlined.*use --under"
}

schedule tool missing_name_points_to_jit
missing_name_points_to_jit() {
	refused "no function 'checkout'.*--under 'jit:py::checkout:\*'" --under checkout -- /usr/bin/python3 -c ''
	refused "no function 'checkout'.*--under 'jit:py::checkout:\*'" --in checkout -- /usr/bin/python3 -c ''
	refused "perf map.*--under 'jit:py::checkout:shop.py" --under py::checkout:shop.py -- /usr/bin/python3
	refused "no function 'checkout'.*JavaScript.*--under 'jit:" --under checkout -- node -e ''
}
