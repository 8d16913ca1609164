# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The command's input, output, environment and status are its own.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

schedule tool standard_streams
standard_streams() {
	head -c 300000 /dev/urandom >input
	perfgate record --engine "$engine" -- sh -c 'cat; echo complaint >&2' <input 2>err | cat >output
	cmp input output
	expect_text err complaint
	samples tid
}

schedule tool closed_standard_streams
closed_standard_streams() {
	perfgate record --engine "$engine" --summary summary.json "${marks[@]}" --in outer -- \
		actor 'a1 outer{ b2 }' <&- >&- 2>&-
	expect_marks b=2
}

schedule tool arguments
arguments() {
	record -- printf '[%s]' '' 'a b' --in -- -o
	expect "the arguments" "$(<out)" '[][a b][--in][--][-o]'
}

schedule tool command_without_dashes
command_without_dashes() {
	record --in outer "${marks[@]}" actor 'a1 outer{ b2 }'
	expect_marks b=2
}

# same_as_without COMMAND...
same_as_without() {
	"${via[@]}" "$@" >expected
	record -- "$@"
	diff expected out
}

schedule tool environment
environment() { same_as_without env -u _; }

schedule tool descriptors
descriptors() { same_as_without ls /proc/self/fd 7</dev/null; }

schedule tool signal_dispositions_and_limits
signal_dispositions_and_limits() {
	via=(prlimit --nofile=512: env --ignore-signal=HUP --block-signal=USR1)
	same_as_without grep -hE '^(Sig(Blk|Ign)|Max|Umask|Cpus_allowed)' /proc/self/{status,limits}
}

schedule tool exit_status
exit_status() {
	try_record "${marks[@]}" --in outer -- actor 'outer{ b2 } exit:42'
	expect "the status" "$status" 42
	expect_marks b=2
}

# A shell shows exit(143) and death by SIGTERM alike.
schedule tool death_by_signal
death_by_signal() {
	via=(perl -e 'system @ARGV; print $?' --)
	record "${marks[@]}" -- sh -c 'actor b2; kill -TERM $$'
	expect "the wait status" "$(<out)" 15
	expect_marks b=2
}

# cannot_run STATUS COMMAND
cannot_run() {
	echo new >perf.data
	echo old >perf.data.old
	try_record -- "$2"
	expect "the status for $2" "$status" "$1"
	expect_text err "perfgate: .*$2"
	expect_untouched
}

schedule tool command_not_found
command_not_found() {
	cannot_run 127 no-such-command
	cannot_run 127 ./no-such-file
}

schedule tool command_not_runnable
command_not_runnable() {
	touch text
	mkdir folder
	cannot_run 126 ./text
	cannot_run 126 ./folder
}

schedule tool reads_the_terminal
reads_the_terminal() {
	echo typed | script -qec "perfgate record --engine $engine -- sed -e 's/^/got /' -e q" /dev/null >out
	expect_text out 'got typed'
}
