# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# How a SPAN is looked up.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

everywhere='a1 outer{ b1 } inner{ c1 } library{ d1 } twin{ e1 } library_twin{ f1 } a1'

# finds SPAN TALLY WINDOWS
finds() {
	record "${marks[@]}" --in "$1" -- actor "$everywhere"
	expect_marks "$2"
	expect_windows "$3"
}

schedule tool function_of_a_library
function_of_a_library() { finds in_library d=1 1; }

schedule tool every_function_of_the_name
every_function_of_the_name() { finds twin "e=1 f=1" 2; }

schedule tool file_by_path
file_by_path() { finds "$bin/actor:twin" e=1 1; }

schedule tool file_by_library_name
file_by_library_name() {
	finds libactor.so:twin f=1 1
	finds libactor:twin f=1 1
}

schedule tool function_glob
function_glob() { finds 'actor:[io][nu][nt]er' "b=1 c=1" 2; }

schedule tool program_that_the_command_starts
program_that_the_command_starts() {
	record "${marks[@]}" --in "$bin/actor:outer" -- sh -c 'actor "a1 outer{ b2 }"; actor "outer{ c3 } a1"'
	expect_marks "b=2 c=3"
	expect_windows 2
}

schedule tool stripped_library
stripped_library() {
	cp "$bin/actor" .
	strip -o libactor.so "$bin/libactor.so"
	record "${marks[@]}" --in in_library -- ./actor "$everywhere"
	expect_marks d=1
}

schedule tool syscall_by_name_number_and_glob
syscall_by_name_number_and_glob() {
	local name

	for name in uname "$(syscall_number uname)" 'unam?'; do
		record "${marks[@]}" --in "syscall:$name" -- actor 'a2 uname:b5 a2'
		expect_marks b=5
		expect_windows 5
	done
}

schedule tool same_span_twice
same_span_twice() {
	record "${marks[@]}" --in outer --in "$bin/actor:outer" -- actor "$everywhere"
	expect_marks b=1
	expect_windows 1
}

schedule tool dry_run
dry_run() {
	echo new >perf.data
	echo old >perf.data.old
	record --dry-run --in plain --in syscall:uname -- hard
	cat out err >listed
	expect_text listed plain
	expect_text listed uname
	expect_untouched
}
