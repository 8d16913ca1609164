# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every way to name a function. The programs are in selftests/targets/names.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# gates SPAN TALLY WINDOWS COMMAND...
gates() {
	record "${marks[@]}" --in "$1" -- "${@:4}"
	expect_marks "$2"
	expect_windows "$3"
}

quietly_gates() {
	gates "$@"
	expect_no_warning
}

# address_of FILE SYMBOL
address_of() { nm "$1" | awk -v name="$2" '$3 == name { sub(/^0+/, "0x", $1); print $1 }'; }

# means PROGRAM SPAN [SYMBOL...]: the entries probed are those of the SYMBOLs, as nm -C spells them.
means() {
	local symbol

	record --dry-run --in "$2" -- "$1"
	nm -C "$bin/$1" >symbols
	for symbol in "${@:3}"; do
		awk -v name="$symbol" 'substr($0, 20) == name { sub(/^0+/, "0x", $1); print $1; found = 1 }
			END { exit !found }' symbols || fail "$1 has no $symbol"
	done >wanted
	expect "the entries of $2" "$(sed -n 's/^entry .*://p' out | sort | xargs)" "$(sort -u wanted | xargs)"
}

# Linking

linked() {
	quietly_gates work b=6 3 "$1"
	quietly_gates fill d=3 3 "$1"
	quietly_gates picked e=3 3 "$1"
}

# built_as PROGRAM REGEX [EXCEPT]: what readelf says of it.
built_as() {
	readelf -hlW -p .comment "$bin/$1" >headers
	expect_text headers "$2"
	expect_no_text headers "${3:-^$}"
}

schedule tool pie
pie() {
	built_as named_pie 'Type: +DYN.*INTERP'
	linked named_pie
}

schedule tool not_pie
not_pie() {
	built_as named_fixed 'Type: +EXEC.*INTERP'
	linked named_fixed
}

schedule tool static
static() {
	built_as named_static 'Type: +EXEC' INTERP
	linked named_static
}

schedule tool static_pie
static_pie() {
	built_as named_static_pie 'Type: +DYN' INTERP
	linked named_static_pie
}

# Unlike GNU ld, it puts code at addresses that are not its offsets in the file.
schedule tool linked_by_lld
linked_by_lld() {
	built_as named_lld 'Type: +DYN.*LLD'
	linked named_lld
}

schedule tool linked_by_lld_not_pie
linked_by_lld_not_pie() {
	built_as named_lld_fixed 'Type: +EXEC.*LLD'
	linked named_lld_fixed
}

# Shared libraries

schedule tool library_loaded_and_reloaded
library_loaded_and_reloaded() {
	quietly_gates "$bin/libplugin.so:plugged" d=3 3 reloader "$bin/libplugin.so"
}

schedule tool library_loaded_after_attaching
library_loaded_after_attaching() {
	local feed pid

	mkfifo input
	reloader "$bin/libplugin.so" <input &
	pid=$!
	# Held by a process of its own, as perfgate would inherit a descriptor of ours.
	sleep 100 >input &
	feed=$!
	eventually test "/proc/$pid/exe" -ef "$bin/reloader"
	attach -p "$pid" --in "$bin/libplugin.so:plugged"
	kill "$feed"
	wait "$pid"
	detach
	expect_marks d=3
	expect_windows 3
}

schedule tool library_loaded_later_needs_its_file
library_loaded_later_needs_its_file() {
	refused "no function 'plugged'.*FILE:FUNC" --in plugged -- reloader "$bin/libplugin.so"
}

# versions LIBRARY
versions() {
	quietly_gates "$1:versioned@PLUGIN_1" b=3 3 reloader "$1"
	quietly_gates "$1:versioned@PLUGIN_2" c=3 3 reloader "$1"
	quietly_gates "$1:versioned@@PLUGIN_2" c=3 3 reloader "$1"
	quietly_gates "$1:versioned" "b=3 c=3" 6 reloader "$1"
	refused "no function 'plugged@PLUGIN_2'" --in "$1:plugged@PLUGIN_2" -- reloader "$1"
}

schedule tool symbol_versions
symbol_versions() { versions "$bin/libplugin.so"; }

# Here the versions are in a table, not in the names.
schedule tool symbol_versions_when_stripped
symbol_versions_when_stripped() {
	strip -o stripped.so "$bin/libplugin.so"
	versions ./stripped.so
}

# Debug files

# split PROGRAM: into ./stripped and stripped.debug, with another build's in other.debug.
split() {
	objcopy --only-keep-debug "$bin/$1" stripped.debug
	objcopy --only-keep-debug "$bin/named_lld" other.debug
	strip -o stripped "$bin/$1"
	refused "no function 'work'.*stripped" --in work -- ./stripped
}

cached_debug_file() {
	readelf -n stripped | sed -n 's|.*Build ID: \(..\)\(.*\)|.debug/.build-id/\1/\2/debug|p'
}

rejected() { refused "no function 'work'.*/$1 is from another build" --in work -- ./stripped; }

schedule tool debug_file_by_build_id
debug_file_by_build_id() {
	split named_pie
	install -D stripped.debug "$(cached_debug_file)"
	quietly_gates work b=6 3 ./stripped
	install other.debug "$(cached_debug_file)"
	rejected debug
}

by_debuglink() {
	split "$1"
	objcopy --add-gnu-debuglink stripped.debug stripped
	quietly_gates work b=6 3 ./stripped
	mkdir -p .debug
	mv stripped.debug .debug/
	mv other.debug stripped.debug
	# The wrong one comes first in the search, and must not hide the right one.
	quietly_gates work b=6 3 ./stripped
	rm .debug/stripped.debug
	rejected stripped.debug
}

schedule tool debug_file_by_debuglink
debug_file_by_debuglink() { by_debuglink named_pie; }

schedule tool debug_file_by_debuglink_without_build_id
debug_file_by_debuglink_without_build_id() {
	expect "build ids" "$(readelf -n "$bin/named_no_id" | awk '/Build ID/')" ""
	by_debuglink named_no_id
}

# A debug file has the symbol, but not the resolver's code.
schedule tool ifunc_named_by_a_debug_file
ifunc_named_by_a_debug_file() {
	split named_pie
	objcopy --add-gnu-debuglink stripped.debug stripped
	quietly_gates picked e=3 3 ./stripped
}

# Addresses

schedule tool address
address() {
	local program

	for program in named_pie named_fixed named_static named_lld; do
		strip -o stripped "$bin/$program"
		quietly_gates "./stripped:$(address_of "$bin/$program" work)" b=6 3 ./stripped
	done
}

schedule tool address_that_starts_no_function
address_that_starts_no_function() {
	local work

	work=$(address_of "$bin/named_pie" work)
	refused "not the start of a function" --in "named_pie:$(printf %#x $((work + 1)))" -- named_pie
	refused "not the start of a function" --in "named_pie:$(printf %#x $((work + 4)))" -- named_pie
	refused "no function is at 0x10 " --in named_pie:0x10 -- named_pie
	refused "no function is at ${work}z " --in "named_pie:${work}z" -- named_pie
	refused "needs its file" --in "$work" -- named_pie
}

# What the optimiser does

schedule tool constprop_clone
constprop_clone() {
	means optimised with_constant with_constant.constprop.0
	quietly_gates with_constant b=3 2 optimised
}

schedule tool isra_clone
isra_clone() {
	means optimised with_one_field with_one_field.isra.0
	quietly_gates with_one_field c=1 1 optimised
}

# One call goes straight to the part, one through the function to it, and one returns early.
schedule tool part_clone
part_clone() {
	means optimised guarded guarded guarded.part.0
	gates guarded d=32 3 optimised
	expect_text err "guarded is also inlined in 1 place, as in call_directly"
	means optimised guarded.part.0 guarded.part.0
}

schedule tool inlined_is_an_error
inlined_is_an_error() {
	refused "always_inlined.* is inlined wherever it is called, as in call_directly" \
		--in always_inlined -- optimised
	refused "ns::melted.* is inlined wherever it is called, as in main" --in ns::melted -- mangled
}

schedule tool inlined_by_a_debug_file
inlined_by_a_debug_file() {
	objcopy --only-keep-debug --compress-debug-sections "$bin/optimised" stripped.debug
	objcopy --strip-all --add-gnu-debuglink stripped.debug "$bin/optimised" stripped
	refused "inlined wherever it is called" --in always_inlined -- ./stripped
}

schedule tool partly_inlined_is_a_warning
partly_inlined_is_a_warning() {
	gates sometimes_inlined f=1 1 optimised
	expect_text err "warning: sometimes_inlined is also inlined in 1 place, as in call_directly"
	expect_text summary.json "also inlined"
}

# IFUNCs

schedule tool ifunc_means_each_choice_and_not_the_resolver
ifunc_means_each_choice_and_not_the_resolver() {
	means named_pie picked picked_fast picked_slow
	means named_fixed picked picked_fast picked_slow
}

schedule tool memcpy_whichever_is_chosen
memcpy_whichever_is_chosen() {
	local hidden

	mkdir lib
	cp "$libraries/libc.so.6" lib/
	# The loader has a memcpy of its own, which a bare name would take too.
	for hidden in '' -AVX512F,-AVX512VL -AVX512F,-AVX512VL,-AVX_Fast_Unaligned_Load,-SSSE3,-ERMS; do
		LD_LIBRARY_PATH=$PWD/lib GLIBC_TUNABLES=glibc.cpu.hwcaps=$hidden gates libc:memcpy b=5 5 copier
		expect_text err "memcpy.* shares its code with .*memmove"
	done
}

schedule tool ifunc_of_the_vdso
ifunc_of_the_vdso() { refused "gettimeofday.*vDSO" --in gettimeofday -- copier; }

# C++ and Rust

schedule tool cxx_overloads_and_instances
cxx_overloads_and_instances() { quietly_gates ns::f "b=1 c=1 d=2" 4 mangled; }

schedule tool cxx_one_overload
cxx_one_overload() {
	means mangled 'ns::f(int)' 'ns::f(int)'
	means mangled 'ns::f(int, char const*)' 'ns::f(int, char const*)'
	means mangled 'ns::f( int,char const * )' 'ns::f(int, char const*)'
	means mangled 'ns::f<long>' 'void ns::f<long>(long*)'
	means mangled _ZN2ns1fEi 'ns::f(int)'
	means mangled 'mangled:ns::f(int)' 'ns::f(int)'
	means mangled ::outer::ns::f 'outer::ns::f(int)'
}

schedule tool cxx_members
cxx_members() {
	means mangled Shape::area 'Shape::area() const'
	means mangled 'Shape::area() const' 'Shape::area() const'
	means mangled Shape::Shape 'Shape::Shape()'
	means mangled Shape::~Shape 'Shape::~Shape()'
	means mangled Box::put 'Box<int>::put(int)' 'Box<char>::put(char)'
	means mangled 'Box<char>::put' 'Box<char>::put(char)'
}

schedule tool cxx_operators
cxx_operators() {
	means mangled 'Shape::operator*' 'Shape::operator*(int) const'
	means mangled 'Shape::operator *=' 'Shape::operator*=(int)'
	means mangled 'Shape::operator()' 'Shape::operator()(int)'
	means mangled 'Shape::operator<' 'Shape::operator<(int) const'
	means mangled 'Shape::operator[]' 'Shape::operator[](int) const'
}

schedule tool cxx_parts_that_people_leave_out
cxx_parts_that_people_leave_out() {
	means mangled hidden '(anonymous namespace)::hidden()'
	means mangled '(anonymous namespace)::hidden' '(anonymous namespace)::hidden()'
	means mangled ns::tagged 'ns::tagged[abi:cxx11]()'
	means mangled 'ns::tagged[abi:cxx11]' 'ns::tagged[abi:cxx11]()'
}

# rust PROGRAM PREFIX
rust() {
	nm "$bin/$1" >symbols
	expect_text symbols " $2[A-Za-z0-9_]*7mycrate3run"
	quietly_gates mycrate::run b=1 1 "$1"
	quietly_gates mycrate::shapes::Square::grow d=1 1 "$1"
	quietly_gates mycrate::shapes::Square::draw e=1 1 "$1"
	quietly_gates '<mycrate::shapes::Square as mycrate::shapes::Draw>::draw' e=1 1 "$1"
	quietly_gates mycrate::generic f=3 2 "$1"
	quietly_gates 'mycrate::run*' "b=1 c=1" 2 "$1"
	refused "did you mean '?mycrate::shapes::Square::draw" --in Square::draw -- "$1"
}

schedule tool rust_legacy_mangling
rust_legacy_mangling() { rust mycrate_legacy _ZN; }

schedule tool rust_v0_mangling
rust_v0_mangling() { rust mycrate_v0 _R; }

# Globs, near misses and --dry-run

schedule tool globs
globs() {
	quietly_gates 'named_pie:work*' "b=6 c=3" 6 named_pie
	means named_pie 'named_pie:wor?' work
	means named_pie 'picked_[fs]*' picked_fast picked_slow
	means optimised 'with_*' with_constant.constprop.0 with_one_field.isra.0
	means mangled 'ns::f_*' 'ns::f_more(int)'
	means mangled 'mangled:*::put' 'Box<int>::put(int)' 'Box<char>::put(char)'
	refused "no function 'nothing_\*'" --in 'nothing_*' -- named_pie
}

schedule tool did_you_mean
did_you_mean() {
	refused "did you mean '?work_more" --in work_mroe -- named_pie
	refused "did you mean '?with_constant[^.]" --in with_constnat -- optimised
	refused "did you mean '?ns::f_more" --in ns::f_mor -- mangled
	refused "did you mean '?Shape::area" --in area -- mangled
	refused "no function 'quite_unlike_any'" --in quite_unlike_any -- named_pie
	expect_no_text err "did you mean"
}

schedule tool dry_run_lists_entry_and_returns
dry_run_lists_entry_and_returns() {
	local returns

	cp "$bin/named_pie" .
	record --dry-run --in ./named_pie:work -- touch started
	# work() ends in a jump to mark().
	returns=$(objdump -d --disassemble=mark named_pie | awk '$NF == "ret" { print "0x" $1 }' | tr -d :)
	expect "the probes of work" "$(awk '$2 == "work" { sub(/.*named_pie:/, "", $3); print $1, $3 }' out | sort)" \
		"entry $(address_of named_pie work)"$'\n'"return $returns"
	expect_text out 'landing - [^ ]*libc\.so\.6:0x'
	[[ ! -e started && ! -e perf.data ]] || fail "a dry run ran or recorded"
}

# Both options

# both NAME TALLY COMMAND...: --in and --under keep these marks. $warning starts the one that is due.
both() {
	local option

	for option in --in --under; do
		record "${marks[@]}" "$option" "$1" -- "${@:3}"
		expect_marks "$2"
		expect_no_warning "${warning-}"
		[ -z "${warning-}" ] || expect_text err "warning: $warning"
	done
}

# both_refuse REGEX NAME PROGRAM
both_refuse() {
	refused "$1" --in "$2" -- "$3"
	refused "$1" --under "$2" -- "$3"
}

schedule tool folded_twins_are_named
folded_twins_are_named() {
	warning="parse in [^ ]* shares its code with parse_more," both parse "b=1 c=1" alike_lld
	[ "$arch" != x86 ] ||
		warning="parse_more in [^ ]* shares its code with parse," both parse_more "b=1 c=1" alike_mold
	warning="first in [^ ]* shares its code with second," both first "c=1 d=1" bodies_optimised
	record --dry-run --under parse --slower-than 1ms -- alike_lld
	expect_text err "shares its code with parse_more"
}

schedule tool aliases_are_no_twins
aliases_are_no_twins() {
	both 'alike_lld:parse*' "b=1 c=1" alike_lld
	both original d=1 alike_lld
	record --dry-run --in libc:free --in libc:fgetc --in libc:strtol --in libm.so.6:acosl -- /usr/bin/python3
	expect_no_text err "shares its code"
	record --dry-run --in free --in strtol --in mmap -- named_static
	expect_no_text err "shares its code"
}

schedule tool async_body_is_named
async_body_is_named() {
	local program option

	for program in bodies_legacy bodies_v0; do
		for option in --in --under; do
			try_record --dry-run "$option" bodies::serve -- "$program"
			expect_text err "'bodies::serve::\{\{closure\}\}'"
		done
		both 'bodies::serve::{{closure}}' b=1 "$program"
	done
	quietly_gates 'bodies::serve::{closure#0}' b=1 1 bodies_v0
	quietly_gates 'bodies[0123456789abcdef]::serve::{closure#0}' b=1 1 bodies_v0
	record "${marks[@]}" --under bodies::serve -- bodies_optimised
	expect_marks b=1
}

schedule tool coroutines_and_lambdas
coroutines_and_lambdas() {
	both 'serve(int)' b=1 coroutine_gcc
	both 'serve(int)' b=1 coroutine_clang
	both_refuse "did you mean 'melted\(\)::\{lambda" melted coroutine_gcc
	both 'melted()::{lambda()#1}::operator()' c=1 coroutine_gcc
}

schedule tool nested_function
nested_function() { both nested e=1 alike_lld; }

schedule tool fortran_procedures arch_is x86
fortran_procedures() {
	both relax b=1 procedures
	both Solver::RELAX b=1 procedures
	both ASSEMBLE c=1 procedures
	both 'procedures:[ar][se][sl]*' "b=1 c=1" procedures
	both tidy d=1 procedures
	warning="some code of spread_out lies in spread_out_._omp_fn.0" both spread_out e=1 procedures
}

schedule tool symbols_with_no_size_or_type
symbols_with_no_size_or_type() {
	both untyped b=1 handwritten
	both sizeless c=1 handwritten
	both_refuse "no function 'inner_label'" inner_label handwritten
}

# The program fails if a probe has changed its table.
schedule tool glob_passes_over_what_takes_no_probe
glob_passes_over_what_takes_no_probe() {
	gates 'handwritten:[stu]*le*' c=1 1 handwritten
	expect_text summary.json "passes over 2 of its 3 functions, such as table, which has no type"
	record --dry-run --under 'handwritten:[stu]*le*' --slower-than 1ms -- handwritten
	expect_text err "passes over 2 of its 3 functions"
	refused "nothing that 'undec\*' matches can be probed" --in 'undec*' -- handwritten
	refused "cannot gate undecodable" --in undecodable -- handwritten
	record --dry-run --in 'named_pie:*' -- named_pie
	expect_text out "entry frame_dummy "
}

schedule tool pasted_names
pasted_names() {
	local pasted

	means mangled 'void ns::f<long>(long*)' 'void ns::f<long>(long*)'
	means mangled 'ns::f(int) [clone .isra.0]' 'ns::f(int)'
	means named_pie 'work()' work
	quietly_gates "$(nm "$bin/mycrate_legacy" | sed -n 's/.*7mycrate3run17\(h.*\)E$/mycrate::run::\1/p')" b=1 1 mycrate_legacy
	for pasted in 'work+0x1a' '<work>:' 'void work(int)' '0000000000001234 T work' "'work'" work@plt; do
		both_refuse "did you mean work\?" "$pasted" named_pie
	done
	both_refuse "a line of source" named.c:12 named_pie
	both_refuse "spell it as nm -C does: .*'ns::f\(int, char const\*\)'" 'ns::f(int, const char *)' mangled
}

schedule tool libc_of_musl
libc_of_musl() {
	record --dry-run --in libc:memcpy -- copier_musl
	expect_text out "entry memcpy [^ ]*musl"
	record --dry-run --under libc:memcpy -- copier_musl
	expect_text out "under function [^"$'\n'"]*musl"
}

schedule tool debug_file_itself
debug_file_itself() {
	split named_pie
	both_refuse "stripped.debug is a debug file.* ./stripped:work" stripped.debug:work ./stripped
}

schedule tool system_call_by_the_kernels_name
system_call_by_the_kernels_name() {
	record "${marks[@]}" --from tracepoint:syscalls:sys_enter_newuname \
		--to tracepoint:syscalls:sys_exit_newuname -- actor 'a1 uname:b2 a1'
	expect_marks b=2
	both syscall:newuname b=2 actor 'a1 uname:b2 a1'
}
