# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2119
# The page of perfgate report, in a browser.
# shellcheck source=selftests/e2e/viewers.sh
. "${BASH_SOURCE%/*}/viewers.sh"

schedule tool report_replaces_only_a_page_and_only_whole
report_replaces_only_a_page_and_only_whole() {
	local name

	record_three
	cp perf.data other.data
	ln -s perf.data.windows link
	sha256sum ./*.data perf.data.windows >sums
	for name in perf.data ./perf.data.windows link other.data; do
		try report -o "$name"
		expect_refusal "part of a recording"
	done
	sha256sum --quiet -c sums
	try report -o nowhere/page.html
	expect_refusal "cannot write 'nowhere/page.html'"

	echo old >perf.data.html
	via=(env --ignore-signal=XFSZ prlimit --fsize=4096)
	try report
	expect_refusal "cannot write 'perf.data.html': File too large"
	expect "the old page" "$(<perf.data.html)" old
	expect "files left behind" "$(find . -name '.perfgate-*')" ""
	via=()
	view report
	view report -o -
	cmp out perf.data.html
	mkfifo pipe
	perfgate report -o pipe 2>err &
	cmp pipe perf.data.html
	wait $!
}

schedule tool the_page_selects_zooms_and_searches
the_page_selects_zooms_and_searches() {
	record_three
	view report
	drive ordinary
	BROWSER_NAME=firefox drive ordinary
}

schedule tool the_page_compares_as_diff_does
# shellcheck disable=SC2016 # jq's variables
the_page_compares_as_diff_does() {
	record "${faults[@]}" -o before.data --in handle --windows -- detour 100 0 50 0 1000
	record_plain "${faults[@]}" -o plain-before.data -- detour 100 0 50 0 0
	record_plain "${faults[@]}" -o plain.data -- detour 100 0 200 0 0
	record "${faults[@]}" --in handle --windows -- detour 300 0 200 0 2000
	cp perf.data after.data
	cp perf.data.windows after.data.windows
	view report before.data after.data -o two.html
	view report plain-before.data plain.data -o plain.html
	try report plain.data perf.data
	expect_refusal "'plain.data' has no windows"
	try report before.data perf.data -o before.data.windows
	expect_refusal "part of a recording"
	edit '. + { version: 2, typical: 1, slower_than_ns: 1 }' '.typical = ($n % 100 != 99)' '.typical = 297'
	view report
	drive_with drive_choices compared
}

schedule tool the_page_selects_by_duration_label_and_search
# shellcheck disable=SC2016 # jq's variables
the_page_selects_by_duration_label_and_search() {
	record "${faults[@]}" --in outer --windows -- actor \
		'thread{ repeat:60{ outer{ a1 } } } repeat:57{ outer{ a1 } } join repeat:3{ outer{ inner{ b1 } nap:3000 } }'
	edit . '.label = ["even", "odd"][$n % 2]' .
	view report
	drive_with drive_choices chosen
}

schedule tool the_page_holds_ten_thousand_windows
the_page_holds_ten_thousand_windows() {
	record -B -N --in outer --windows -- actor 'repeat:10000{ outer{ nap:20 } }'
	view report
	drive many
}

schedule tool the_page_weighs_overlapping_windows_as_fold_does
# shellcheck disable=SC2016 # jq's variables
the_page_weighs_overlapping_windows_as_fold_does() {
	record "${faults[@]}" --in outer --windows -- actor \
		'outer{ thread{ repeat:5{ b7 nap:9000 } } repeat:4{ a10 nap:12000 } join }'
	cut_up 6 0.1 '[0.9, 0.15, 0.3, 0.05, 0.4, 0.2][$n]' '.label = $n | .everyone = ($n % 3 == 1)'
	view report
	drive overlapping
}

schedule tool the_strip_chooses_a_range_of_time
the_strip_chooses_a_range_of_time() {
	ln -s "$bin/actor" second
	record_plain "${faults[@]}" -e page-faults/period=3,name=thirds/ -- sh -c \
		"./second c40; exec actor 'inner{ a300 } nap:200000 thread{ repeat:20{ b10 nap:2000 } } join'"
	view fold
	expect_periods page-faults
	view fold -e thirds
	expect_periods thirds
	view report
	expect_text err "wrote 'perf.data.html', with $(wc -l <samples) samples"
	BROWSER_NAME=firefox drive_timeline ordinary
}

schedule tool the_page_tells_of_lost_samples
the_page_tells_of_lost_samples() {
	local perf

	open_stage
	mkfifo ctl ack
	exec {ctl}<>ctl {ack}<>ack
	perf record -q --no-bpf-event "${faults[@]}" --per-thread -m 1 --control fifo:ctl,ack -- \
		actor serve &
	perf=$!
	hear
	freeze "$perf"
	act a1000
	kill -CONT "$perf"
	# perf empties its buffer between two commands. The next sample brings the count of the lost.
	for _ in 1 2; do
		echo ping >&"$ctl"
		read -r -t $((60 * patience)) -u "$ack"
	done
	act a1
	tell end
	wait "$perf"
	view report
	expect_text perf.data.html 'the recording lost [0-9]{3,} records'
}
