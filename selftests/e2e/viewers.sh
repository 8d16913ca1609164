# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of the readers and of the page share.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

helpers=${BASH_SOURCE%/*}/../report
faults=(-e page-faults -c 1 -g -B -N)
three='outer{ a30 inner{ b50 } nap:20000 } nap:50000 outer{ twin{ c40 } nap:90000 } nap:50000
	outer{ d7 nap:40000 } nap:20000'

view() {
	try "$@"
	expect "the status of perfgate $*" "$status" 0
}

record_three() { record "${faults[@]}" --in outer --slower-than 5ms "$@" -- actor "$three"; }

# listed FILTER [OPTION...]: jq's answer on every window.
listed() { perfgate windows --json --top all "${@:2}" | jq -r "$1"; }

# weight [REGEX]: of the folded stacks in the file out.
weight() { awk -v only="${1-}" '$0 ~ only { n += $NF } END { printf "%.0f\n", n }' out; }

# Debian's Python has the websocket module. The browser is Chromium unless $BROWSER_NAME is firefox.
drive_with() { /usr/bin/python3 -B "$helpers/$1.py" "${@:2}" 2>drive.err; }
drive() { drive_with drive "$@"; }
drive_timeline() { drive_with drive_timeline "$@"; }

record_plain() { perf record -q -B -N --no-bpf-event "$@"; }

# expect_periods EVENT: the folded stacks in the file out weigh what perf says, for each thread.
expect_periods() {
	samples comm,period,event -G -i perf.data
	expect_text samples " $1:"
	expect "the weight of $1" \
		"$(awk -F '[; ]' '{ n[$1] += $NF } END { for (t in n) printf "%s %.0f\n", t, n[t] }' out | sort)" \
		"$(awk -v event="$1:" '$3 == event { n[$1] += $2 }
			END { for (t in n) printf "%s %.0f\n", t, n[t] }' samples | sort)"
}

# edit HEADER WINDOW TOTALS: jq's filters for each part of the windows file. A window's $n counts
# from 0 in order of time.
edit() {
	jq -cs "(.[0] | $1), (.[1:-1] | sort_by(.start_ns) | keys[] as \$n | .[\$n] | $2),
		(.[-1] | .totals |= ($3))" perf.data.windows >edited
	mv edited perf.data.windows
}

# cut_up COUNT STEP LENGTH FILTER: replace the only window by COUNT that start STEP apart and last
# LENGTH, both as shares of its duration.
cut_up() {
	edit . "(.end_ns - .start_ns) as \$all | range($1) as \$n
		| .start_ns += (\$n * $2 * \$all | floor) | .end_ns = .start_ns + ($3 * \$all | floor)
		| $4" ".kept = $1"
}
