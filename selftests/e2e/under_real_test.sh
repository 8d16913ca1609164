# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --under on Debian's stripped builds, against perf's own unwinding of the same samples.
# "make check-under" does the same at length.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

check=${BASH_SOURCE%/*}/../bench/under

# pair OPTION FUNC WANTED COMMAND...: page faults come at the same places on a machine of any speed.
pair() {
	local agree disagree

	record "$1" "$2" -e page-faults -c 3 -B -N -m 32M --call-graph dwarf,32768 -- "${@:4}"
	samples tid,ip,sym,dso --no-inline --max-stack 1024
	read -r agree disagree _ < <(awk -v name="$2" -v wanted="$3" -v doubts=doubts \
		-f "$check/judge.awk" samples)
	[ "$disagree" = 0 ] || fail "perf disagrees with $1 $2: $(grep -A 40 -m 1 ^disagree doubts)"
	expect_that "samples that agree" "$agree >= 10"
	# A module that is loaded later waits for its table as long as perfgate waits for a CPU.
	expect "samples.undecided" "$(account samples undecided)" "$(account undecided table_pending)"
}

# agrees FUNC COMMAND...
agrees() {
	pair --under "$1" 1 "${@:2}"
	pair --not-under "$1" 0 "${@:2}"
}

schedule tool sqlite3_agrees_with_perf
sqlite3_agrees_with_perf() {
	agrees sqlite3BtreeInsert sqlite3 -init /dev/null :memory: \
		'CREATE TABLE scale AS SELECT 10000 AS n' ".read '$check/workload.sql'"
}

schedule tool python3_agrees_with_perf
python3_agrees_with_perf() {
	agrees Py_InitializeFromConfig /usr/bin/python3 -B -I "$check/workload.py" 1
}
