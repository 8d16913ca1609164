# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The windows of --key: how many there can be, whose they are, and what ends them.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

keyed=(--from syscall:1020 --key arg0 --to syscall:1021 --key arg0)

of_windows() { jq -rs "map(select(.outcome)) | $1" perf.data.windows; }

schedule engine the_gate_shuts_with_the_last_key
the_gate_shuts_with_the_last_key() {
	record "${marks[@]}" "${keyed[@]}" -- actor 'a1 request:1 b1 request:2 b1 reply:1 b1 reply:9 b1 reply:2 a1
		thread{ request:1 request:2 c2 } join request:3 fork{ a1 reply:3 } join d1 exec{ a1 }'
	expect_marks "b=4 c=2 d=1"
	expect_windows 2 3
}

schedule tool each_request_counts_its_threads_samples
each_request_counts_its_threads_samples() {
	record "${marks[@]}" "${keyed[@]}" --slower-than 1h --typical 1 -- actor 'request:9 reply:9 b1
		request:1 b1 request:2 b2 request:3 b4 reply:2 b8 reply:1 b16 reply:3 a1'
	expect samples "$(of_windows 'sort_by(.key)[:3] | map("\(.key)=\(.samples)") | join(" ")')" '0x1=15 0x2=6 0x3=28'
}

schedule tool as_many_keys_as_promised
as_many_keys_as_promised() {
	record "${marks[@]}" "${keyed[@]}" --windows -- actor 'repeat:65540{ request } b1000 nap:200000 repeat:65540{ reply } a1'
	expect_windows 65536
	expect_text summary.json 'no room for 4 keys'
	expect "windows, and those short of samples" \
		"$(of_windows '[length, (map(select(.samples < 1000)) | length)] | @csv')" 65536,0
}

schedule tool a_key_that_comes_again
a_key_that_comes_again() {
	record "${marks[@]}" "${keyed[@]}" -- actor 'request:1 b1 request:1 b1 reply:1 a1'
	expect_marks b=2
	expect_windows 1 1
	expect_text summary.json '1 window met no --to, and ran on until its key came again'
}

schedule tool another_thread_ends_a_request
another_thread_ends_a_request() {
	local script='request:1 b1 thread{ c1 reply:1 d1 } join e1'

	record "${marks[@]}" "${keyed[@]}" -- actor "$script"
	expect_text summary.json 'most windows met no --to with their key.*--scope all'
	record "${marks[@]}" "${keyed[@]}" --scope all -- actor "$script fork{ request:2 f1 } join a1"
	expect_marks "b=1 c=1 f=1"
	expect_windows 1 1
}

schedule tool open_requests_are_listed
open_requests_are_listed() {
	start_target serve
	attach --from syscall:1020 --key arg0 --label arg0 --to syscall:1021 --key arg0 --windows -p "$target"
	act 'request:7 request:8 b1 reply:7'
	detach
	expect windows "$(of_windows 'sort_by(.key) | map("\(.label) \(.outcome)") | join(", ")')" '7 closed, 8 open'
}
