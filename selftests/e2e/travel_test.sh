# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A recording after its program has changed, and on another machine. HOME is the test's directory.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

faults=(-e page-faults -c 1 -g --in outer)
script='outer{ a3 }'

# install_actor NAME
install_actor() {
	install "$bin/actor" "$1"
	ln -sf "$bin/libactor.so" .
}

# record_copy OPTION...: of ./program, which the test may then change.
record_copy() {
	install_actor program
	record "${faults[@]}" "$@" -- ./program "$script"
}

rebuild() { install "$bin/calls" program; }
id_of() { readelf -n "$1" | awk '/Build ID/ { print $3 }'; }

# fold_quickly OPTION...: with the kernel's symbols still hidden.
fold_quickly() { perfgate fold "$@" >out 2>err; }

expect_names() {
	fold_quickly "$@"
	expect_text out ';outer;'
	expect_no_text err 'program|vdso|kallsyms'
}

# expect_cached DIRECTORY
expect_cached() {
	local id

	id=$(id_of "$bin/actor")
	cmp "$bin/actor" "$1/.build-id/${id:0:2}/${id:2}/elf"
}

schedule tool names_outlive_a_rebuild_and_travel
names_outlive_a_rebuild_and_travel() {
	record_copy --windows
	expect_cached .debug
	cmp /proc/kallsyms .debug/\[kernel.kallsyms\]/"$(perf buildid-list -k)"/kallsyms
	perf buildid-list >ids
	expect_text ids "$(id_of .debug/\[vdso\]/*/vdso) \[vdso\]"
	perf evlist -v >events
	expect "events without the CPU, which samply needs" "$(grep -vc 'sample_type: [A-Z_|]*CPU' events)" 0
	rebuild
	expect_names
	# The real tar, but not the seconds that bzip2 takes over libc's debug file.
	mkdir -p tools away/.debug
	printf '#!/bin/sh\nexec cat\n' >tools/bzip2
	chmod +x tools/bzip2
	PATH=$PWD/tools:$PATH perf archive >archive.out
	rm -r program .debug
	export HOME=$PWD/away
	fold_quickly
	expect_text err "$PWD/program is missing"
	tar xf perf.data.tar.bz2 -C away/.debug
	expect_names
}

schedule tool cache_can_be_declined
cache_can_be_declined() {
	record_copy --windows -N
	expect_names
	rebuild
	fold_quickly
	expect_text err "warning: $PWD/program has changed since the recording"
	expect_no_text out outer
	record_copy --windows -B
	perf buildid-list >ids 2>list.err
	perf report --header-only -I >header
	expect_text header 'missing features:.* BUILD_ID'
	printf '[record]\nbuild-id = no-cache\n' >.perfconfig
	record_copy --windows
	expect "copies in the cache" "$(find . -path './.debug/*' -type f)" ""
}

schedule tool cache_can_be_moved
cache_can_be_moved() {
	printf '[buildid]\ndir = %s/configured\n' "$PWD" >.perfconfig
	record_copy --windows
	expect_cached configured
	rebuild
	expect_names
	rm .perfconfig
	record_copy --windows --buildid-dir "$PWD/given"
	expect_cached given
	rebuild
	expect_names -- --buildid-dir "$PWD/given"
	expect "copies in the usual cache" "$(find . -path './.debug/*' -type f)" ""
}

schedule tool ids_in_mappings_are_listed
ids_in_mappings_are_listed() {
	record_copy --windows --buildid-mmap
	perf buildid-list >ids
	expect_text ids "$(id_of program) $PWD/program"
	rebuild
	expect_names
}

schedule tool unwritable_cache_loses_nothing
unwritable_cache_loses_nothing() {
	touch .debug
	record_copy --windows
	expect_text err "warning: cannot write perf's build-id cache $PWD/.debug: Not a directory"
	expect_text perf.data.windows totals
	expect_names
}

schedule tool stuck_cache_can_be_given_up
stuck_cache_can_be_given_up() {
	mkdir tools
	mkfifo never
	# shellcheck disable=SC2016 # the script expands it
	printf '#!/bin/sh\n[ "$3" != buildid-cache ] || read -r _ <never\nexec %s "$@"\n' \
		"$(command -v perf)" >tools/perf
	chmod +x tools/perf
	install_actor program
	PATH=$PWD/tools:$PATH start "${faults[@]}" --windows -- ./program "$script"
	once_started grep -qs "waiting for .* to fill perf's build-id cache" record.err
	kill -TERM "$recorder"
	finish 0
	expect_text record.err 'the recording is whole'
	expect_text perf.data.windows totals
	expect_names
}

schedule tool running_program_is_cached_though_replaced
running_program_is_cached_though_replaced() {
	install_actor actor
	PATH=$PWD:$PATH start_target serve
	marks=("${faults[@]}")
	attach --windows -p "$target"
	act "$script"
	install "$bin/calls" actor
	detach
	end_target
	expect_cached .debug
	expect_names
}

schedule tool readers_warn_for_any_recording
readers_warn_for_any_recording() {
	record_copy
	# This also writes over perf's copy, which is a hard link.
	cat "$bin/calls" >program
	fold_quickly
	expect_text err "$PWD/program has changed since the recording"
	record_copy --buildid-mmap -N
	rebuild
	fold_quickly
	expect_text err "$PWD/program has changed since the recording"
	record_copy -B --no-buildid-mmap
	expect_names
	touch -d '1 minute' program
	fold_quickly
	expect_text err "$PWD/program is newer than the recording"
}
