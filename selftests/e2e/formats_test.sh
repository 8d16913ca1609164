# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Released formats keep working. Version 0.1.0 made the files in selftests/targets/formats, with
#	record -e page-faults:u -c 1 -g -B -N --in outer --slower-than 500ms -- actor "$workload"
# Those of version 2 came from label_words.c, with
#	record -e page-faults:u -c 1 -g -B -N --app --slower-than 500ms --typical 1 --
#		label_words 'slow a' fast 'slow a' $'slow\nb' fast
# Never make them again: a new version of a format gets a new sample beside them.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

released=${BASH_SOURCE%/*}/../targets/formats
workload='outer{ a1 } outer{ b3 nap:600000 } outer{ inner{ c5 } nap:900000 }'

# keys FILE: the path and type of each value in its JSON, whatever its place in an array.
keys() {
	jq -r 'paths as $path | ($path | map(if type == "number" then "[]" else . end) | join("."))
		+ " " + (getpath($path) | type)' "$1" | sort -u
}

# expect_keys_of SAMPLE FILE
expect_keys_of() {
	keys "$released/$1" >wanted
	keys "$2" >got
	[ -s wanted ] || fail "$1 has no keys"
	expect "keys of $1 that $2 lacks" "$(comm -23 wanted got)" ""
}

# expect_values_of SAMPLE: the file out has each of its values in the same place.
expect_values_of() {
	jq -e --slurpfile old "$released/$1" '. as $new | $old[0] as $old
		| [$old | paths(type != "object" and type != "array") as $path
			| getpath($path) == ($new | getpath($path))] | length > 0 and all' out
}

view() {
	try "$@" -i "${sample-v1}.data"
	expect "the status of perfgate $*" "$status" 0
	# The samples come without their programs and their kernel's symbols.
	sed -Ei '/warning: (\/[^ ]+|\[kernel.kallsyms\]) (is missing|has changed).* has no copy/d' err
	expect_no_text err 'perfgate: warning'
}

schedule tool version_1_recording_is_read_whole
version_1_recording_is_read_whole() {
	cp "$released"/v1.data{,.windows} .
	view windows --json
	expect_values_of windows-v1.json
	expect "windows listed" "$(jq '.windows | length' out)" 2
	view fold
	expect "samples folded" "$(awk '{ n += $NF } END { print n }' out)" \
		"$(jq '[.windows[].samples] | add' "$released/windows-v1.json")"
	view fold --blocked
	expect_text out '^actor;'
	view report
	expect_text v1.data.html '<script.*actor'
	samples event -G -i v1.data
	cp "$released/summary-v1.json" summary.json
	expect_kept
}

schedule tool version_2_recording_is_read_whole
version_2_recording_is_read_whole() {
	local sample=v2

	export TZ=UTC
	cp "$released"/v2.data{,.windows} .
	view windows --json
	expect_values_of windows-v2.json
	expect "slow windows listed" "$(jq '.windows | length' out)" 3
	view windows --json --by label
	expect_values_of labels-v2.json
	view fold --label 'slow a'
	expect "samples folded" "$(awk '{ n += $NF } END { print n }' out)" \
		"$(jq -s 'map(select(.label == "slow a").samples) | add' v2.data.windows)"
	view fold --typical
	expect "typical samples folded" "$(awk '{ n += $NF } END { print n }' out)" \
		"$(jq -s 'map(select(.typical == true).samples) | add' v2.data.windows)"
	view report
	expect_text v2.data.html '<script.*slow a'
}

schedule tool json_has_every_key_of_version_1
json_has_every_key_of_version_1() {
	record -e page-faults:u -c 1 -g -B -N -o v1.data --in outer --slower-than 500ms -- actor "$workload"
	expect_keys_of summary-v1.json summary.json
	expect_keys_of v1.data.windows v1.data.windows
	view windows --json
	expect_keys_of windows-v1.json out
}
