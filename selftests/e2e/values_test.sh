# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --if, --label and --key.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# play SCENES OPTION...
play() {
	# shellcheck disable=SC2086 # a list of words
	record "${marks[@]}" "${@:2}" -- values $1
}

# holds_for CONDITION LIST: the first arguments of the calls of number() that pass.
holds_for() {
	play numbers --in number --if "$1" --label '(s32)arg0'
	expect_labels "$2"
}

schedule tool condition_and_label_of_a_function
condition_and_label_of_a_function() {
	play 'numbers texts' --in number --if 'arg0 == -1' --label arg5 \
		--in text --if 'str(arg0) == "*caf?"' --label 'str(arg0)'
	expect_labels '5 "GET /café"'
	expect_marks a=2
	expect_windows 2
	expect_no_warning
}

schedule tool widths_and_signs
widths_and_signs() {
	holds_for 'arg0 >= 0 && arg2 == 2 && arg3 == 3 && arg4 == 4' '0 1 4097'
	holds_for '(s64)arg1 < 0' -1
	holds_for 'arg1 > 0xffffffff' '-1 4097'
	holds_for '(u8)arg0 == 1 && arg5 != 6' 1
}

schedule tool condition_needs_no_windows_file
condition_needs_no_windows_file() {
	play numbers --in number --if '(s32)arg0 > 0'
	expect_marks b=2
	expect_windows 2
	[ ! -e perf.data.windows ] || fail "--if made a windows file"
}

schedule tool first_span_that_holds_gives_the_label
first_span_that_holds_gives_the_label() {
	play numbers --in number --if 'arg0 == 1' --label arg2 --in number --if 'arg0 > 0' --label arg3
	expect_labels '2 3'
	play numbers --in number --if 'arg0 == 1' --label arg2 --in number
	expect_labels 'null null 2 null'
}

schedule tool texts_and_their_lengths
texts_and_their_lengths() {
	play texts --in text --if 'str(arg0) != "POST *"' --label 'str(arg0)'
	expect_labels '"GET /index.html" "GET /café" ""'
	play texts --in text --label 'str(arg0, arg1)'
	expect_labels '"GET" "GET /c" "POST /cart" ""'
	play texts --in text --if 'arg1 > 0 && str(arg0+4, 2) == "/[a-d]"' --label arg1
	expect_labels 6
	expect_no_warning
}

schedule tool long_texts
long_texts() {
	play long_texts --in text --if 'str(arg0) == "x*!"' --label 'str(arg0)'
	expect "the labels' lengths, and whether they were cut" \
		"$(jq -c 'select(.label) | [(.label | length), .label_cut]' perf.data.windows | paste -s)" \
		$'[256,null]\t[256,true]\t[256,true]'
	expect_text err '--if could not be read, and so did not hold, 1 time'
	play long_texts --in text --if 'str(arg0) == "xx*"'
	expect_windows 4
	expect_no_warning
}

# A null pointer, and a page that has never been touched.
schedule tool unreadable_values_are_counted
unreadable_values_are_counted() {
	play bad_texts --in text --label 'str(arg0)'
	expect_labels '? ?'
	expect_text err 'warning: .*2 labels'
	play bad_texts --in text --if 'str(arg0) != "x"'
	expect_windows 0
	expect_text err 'did not hold, 2 times'
	expect_text err 'never opened: --if was tried 2 times, and never held'
	play bad_texts --in text --if 'arg0 != 0 && *arg0 == 0'
	expect_text err 'did not hold, 1 time'
	play bad_texts --from text --key '*arg0' --to number --key arg0
	expect_windows 0
	expect_text err '--key could not be read 2 times'
}

schedule tool nested_call_that_passes_is_a_window
nested_call_that_passes_is_a_window() {
	play nested --in nest --if 'arg0 >= 2' --label arg0
	expect_marks 'c=2 d=2'
	expect_labels 2
	play nested --from nest --if 'arg0 >= 2' --label arg0 --to nest%return
	expect_marks 'c=2 d=2'
	expect_labels 2
	expect_windows 1
}

schedule tool return_of_a_call_that_fails_closes_nothing
return_of_a_call_that_fails_closes_nothing() {
	play nested --in nest --if 'arg0 == 1'
	expect_marks 'b=2 c=2 d=2'
	play nested --from nest --if 'arg0 == 1' --to nest%return
	expect_marks 'b=2 c=2 d=2'
	expect_windows 1
}

schedule tool keys_pair_overlapping_requests
keys_pair_overlapping_requests() {
	play overlapping --from begin_request%return --key retval --label 'str(*(retval+8))' \
		--to end_request --key arg1
	expect_marks 'b=1 c=1 d=1'
	expect_labels '"/first" "/second"'
	expect_windows 2
	expect_no_warning
	play overlapping --from begin_request --key '*(u32 *)arg0' --if '*(s16 *)(arg0+4) == -2' \
		--to end_request --key '(u32)*arg1'
	expect_marks 'b=1 c=1'
	expect_windows 1
}

schedule tool each_usdt_site_has_its_own_arguments
each_usdt_site_has_its_own_arguments() {
	play probes --from usdt:test:begin --key arg0 --label arg0 --to usdt:test:end --key arg0 \
		--from usdt:test:query --if 'arg1 == 5' --label 'str(arg0)' --to usdt:test:done
	expect_labels '-1 2 9 -8 7 "SELECT 1"'
	expect_windows 6
}

# By fentry where the kernel has it, and then by the tracepoints, which points always use.
schedule tool arguments_of_system_calls
arguments_of_system_calls() {
	local large=(--in syscall:pread64 --if 'arg2 > 1 && arg3 == 77' --label arg2)

	play system_calls "${large[@]}"
	expect_labels '2 3'
	expect_marks 'b=1 c=1'
	play system_calls "${large[@]}" \
		--from syscall:faccessat2%return --if 'retval < 0 && arg0 == -100' --label 'str(arg1)' \
		--to syscall:faccessat2
	expect_labels '2 3 "/dev/zero/file"'
	expect_windows 3
}

# vfs_read(file, buffer, count, position)
schedule kernel arguments_in_the_kernel in_guest
arguments_in_the_kernel() {
	local by

	for by in fentry kprobes; do
		[ "$by" = fentry ] || via=(without fentry)
		play system_calls --in kernel:vfs_read --if 'arg2 == 2 && *arg3 == 77' --label arg2 \
			--from kernel:do_faccessat%return --if 'retval == -20' --label retval \
			--to tracepoint:raw_syscalls:sys_exit \
			--from tracepoint:raw_syscalls:sys_enter --if 'arg1 == 439' --label arg1 \
			--to kernel:do_faccessat
		expect_labels '2 439 -20 439'
		expect_marks b=1
	done
}

schedule tool specialised_copy_gets_a_warning
specialised_copy_gets_a_warning() {
	objcopy --redefine-sym number=number.constprop.0 "$bin/values" copy
	record --dry-run --in number --label arg0 -- ./copy
	expect_text err 'values may be wrong at number.constprop.0'
	record --dry-run --in number -- ./copy
	expect_no_text err 'values may be wrong'
}

# The most work for the verifier, and the deepest stack.
schedule kernel values_on_the_most_pairs
values_on_the_most_pairs() {
	local options=(--in syscall:faccessat2 --if 'str(arg1) == "/d*"' --label 'str(arg1)') pair

	for pair in 1 2 3 4; do
		options+=(--from begin_request%return --key retval --label "*(u32 *)retval+$pair" --to end_request --key arg1)
		options+=(--from nest --if "arg0 == $pair" --label arg0 --to nest%return)
	done
	play 'overlapping nested system_calls' "${options[@]}" --typical 2 --slower-than 1ns --scope all
	expect_labels '2 3 4 5 3 4 5 6 1 2 3 "/dev/zero/file"'
	expect_windows 12
}

schedule tool mistakes_are_pointed_at
mistakes_are_pointed_at() {
	local command=(-- touch started)

	refused $'\n    arg2 > 4k\n           \\^\n' --in syscall:write --if 'arg2 > 4k' "${command[@]}"
	refused 'no retval at the entry of write' --in syscall:write --label retval "${command[@]}"
	refused 'no arg6 .*the last arg5' --in syscall:write --label arg6 "${command[@]}"
	refused 'u32, so it is always from 0' --in syscall:write --if '(u32)arg0 == -1' "${command[@]}"
	refused 'no arguments to read at the return of text' --from text%return --label arg0 --to text -- values
	refused 'no arg3 .*the last arg2' --from usdt:test:query --label arg3 --to text -- values
	refused 'arg2 of .* is not an integer' --from usdt:test:query --label arg2 --to text -- values
	refused 'a number of 32 bits' --from usdt:test:query --label 'str(arg1)' --to text -- values
	refused 'no arg2 .*the last arg1' --dry-run --from tracepoint:raw_syscalls:sys_enter --label arg2 \
		--to text -- values
}

schedule tool misplaced_options
misplaced_options() {
	refused 'does not follow an --in' --if 'arg0 == 1' --in f -- true
	refused 'does not follow an --in' --from f --to g --if 'arg0 == 1' -- true
	refused 'does not follow an --in' --from f --to g --label arg0 -- true
	refused 'does not follow a --from' --in f --key arg0 -- true
	refused '--from f has a --key, but --to g has none' --from f --key arg0 --to g -- true
	refused '--to g has a --key, but --from f has none' --from f --to g --key arg0 -- true
	refused 'a key is a number' --from f --key 'str(arg0)' --to g --key arg0 -- true
	refused 'second --if' --in f --if 'arg0 == 1' --if 'arg1 == 1' -- true
	refused 'does not apply to --under g' --in f --under g --if 'arg0 == 1' -- true
	refused 'does not apply to --not-under g' --not-under g --label arg0 -- true
	refused 'without --slower-than' --under g --label arg0 -- true
	try attach --in f --label arg0 1
	expect_refusal 'attach cannot keep windows'
}
