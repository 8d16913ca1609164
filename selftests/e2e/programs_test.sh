# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Real programs, with the windows counted a second time by other means.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# Each statement is slow to prepare and slow to run, so both sides of the gate get samples.
write_sql() {
	local i terms

	terms=$(printf 'abs(x + %d), ' {1..100})
	echo "CREATE TABLE t(x);"
	for ((i = 0; i < $1; i++)); do
		echo "SELECT $terms 0 FROM t;"
		echo "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 999)"
		echo "  SELECT sum(i) FROM n;"
	done
}

# stacks REGEX [EXCEPT]: how many call chains in the file samples match the one and not the other.
stacks() {
	awk -v RS= -v has="$1" -v except="${2:-^$}" '$0 ~ has && $0 !~ except { n++ }
		END { print n + 0 }' samples
}

# On arm64 sqlite3_prepare_v2() is a jump to a function that has no symbol. There the parser that it
# calls is the sign of being inside, and only what runs a statement shows a stack to be outside.
expect_only_preparing() {
	local inside=sqlite3_prepare_v2 outside='sqlite3_step|__libc_start' nested=''

	[ "$arch" = x86 ] || inside=sqlite3RunParser outside=sqlite3_step nested='|sqlite3InitCallback|sqlite3_exec'
	expect_that "samples inside" "$(stacks "$inside") > 0"
	expect "whole stacks outside" "$(stacks "$outside" "$inside$nested")" 0
}

schedule engine sqlite_prepare
sqlite_prepare() {
	local statements=100 calls

	# Emulation stretches the same work over many more samples.
	[ -z "${PERFGATE_GUEST-}" ] || statements=8
	write_sql "$statements" >big.sql
	cp "$libraries/libsqlite3.so.0" .
	export LD_LIBRARY_PATH=$PWD
	LD_PRELOAD=$bin/libcount_prepare.so sqlite3 :memory: '.read big.sql' >expected 2>calls
	calls=$(<calls)
	expect_that "calls counted" "$calls > 2 * $statements"

	record --in sqlite3_prepare_v2 --call-graph dwarf -- sqlite3 :memory: '.read big.sql'
	cmp out expected
	expect_windows "$calls"
	samples ip,sym --no-inline
	expect samples.kept "$(account samples kept)" "$(stacks .)"
	expect_that "samples dropped" "$(account samples dropped) > 0"
	# A sample taken while the kernel steps over a probe cannot be unwound, so not all show it.
	expect_only_preparing
}

# Only the arm64 guest has a PMU.
schedule engine sqlite_cycles_under_prepare arch_is arm64
sqlite_cycles_under_prepare() {
	write_sql 30 >big.sql
	sqlite3 :memory: '.read big.sql' >expected
	record --under sqlite3_prepare_v2 -e cycles --call-graph dwarf -- sqlite3 :memory: '.read big.sql'
	cmp out expected
	expect_text summary.json "\"engine\": *\"$engine\""
	samples ip,sym --no-inline
	expect samples.kept "$(account samples kept)" "$(stacks .)"
	expect_that "samples dropped" "$(account samples dropped) > 0"
	expect_only_preparing
}

# perf keeps mappings from before an exec, and unwinds through a library by its lowest one. Whether
# a stale one is the lowest is up to ASLR, hence the repeats.
unwinds() {
	local i

	for i in 1 2 3 4 5; do
		"$1" -e mem:0x10000000:w:u --call-graph dwarf -B -N --in in_library
		samples ip,sym --no-inline
		expect "whole stacks in run $i" "$(stacks 'in_library.* main.* _start')" 1
	done
}

poke_at_once() { record "$@" -- actor 'nap:100000 poke:1 library{ poke:1 }'; }

poke_after_a_delay() {
	start_delayed 1 "$@"
	act 'poke:1 library{ poke:1 }'
	end_actor
}

schedule tool dwarf_stacks_are_whole
dwarf_stacks_are_whole() { unwinds poke_at_once; }

schedule tool dwarf_stacks_are_whole_after_a_delay
dwarf_stacks_are_whole_after_a_delay() { unwinds poke_after_a_delay; }

# dd_writes [OPTION...]
dd_writes() {
	strace -o writes -e trace=write dd if=/dev/zero of=/dev/null bs=1 count=1000 2>/dev/null

	record --in syscall:write "$@" -g -- dd if=/dev/urandom of=copy bs=64k count=1000
	expect "bytes copied" "$(stat -c %s copy)" 65536000
	expect_windows "$(grep -c '^write(' writes)"
	samples comm,ip,sym
	expect samples.kept "$(account samples kept)" "$(stacks '^dd ')"
	expect_that "samples dropped" "$(account samples dropped) > 0"
	expect_that "samples inside" "$(stacks sys_write) > 0"
	expect "samples outside any system call" "$(stacks . 'do_syscall_64|entry_SYSCALL|el0_svc|el0t_64_sync')" 0
	expect "samples in read()" "$(stacks 'sys_read|urandom')" 0
}

schedule tool dd_alone
dd_alone() { dd_writes; }

schedule system dd_system_wide
dd_system_wide() { dd_writes -a; }

schedule tool report_shows_only_the_inside
report_shows_only_the_inside() {
	record --in outer -e page-faults:u -c 1 -g -- actor 'a1 inner{ a40 } outer{ b60 } inner{ a40 }'
	perf report --stdio -n --children -g none -s sym >profile 2>report.err
	expect_text profile $' 60 +\\[\\.\\] mark *\n'
	expect_text profile $' 100\\.00% [^\n]* outer *\n'
	expect_no_text profile inner
}
