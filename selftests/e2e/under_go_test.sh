# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --under on Go. The scenes, and their marks, are described in selftests/targets/go.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# marked TALLY OPTION... -- COMMAND...
marked() {
	record "${marks[@]}" "${@:2}"
	expect_marks "$1"
	expect_no_text err 'warning'
}

# decided TALLY OPTION... -- COMMAND...: the same, and every walk reached its verdict.
decided() {
	marked "$@"
	expect samples.undecided "$(account samples undecided)" 0
}

schedule engine go_calls
go_calls() { decided a=3 --under main.checkout -- go_shop calls; }

schedule tool go_stripped
go_stripped() {
	decided a=3 --under main.checkout -- go_shop_stripped calls
	decided "b=3 c=2" --not-under main.checkout -- go_shop_stripped calls
	refused 'did you mean main.checkout' --under main.chekout -- go_shop_stripped calls
}

schedule tool go_caller_of_a_frameless_function
go_caller_of_a_frameless_function() {
	decided "a=3 c=2" --under main.mark --not-under main.browse -- go_shop_pie calls
}

schedule tool go_inlined
go_inlined() {
	expect "copies that are not inlined" "$(nm "$bin/go_shop" | grep -cE 'main\.(price|addTax)$')" 0
	decided "d=4 e=2" --under main.price -- go_shop inlined
	decided "d=4" --under main.price --not-under main.addTax -- go_shop_stripped inlined
}

schedule tool go_generic_method
go_generic_method() { decided d=4 --under 'main.(*basket).weigh' -- go_shop_stripped generic; }

schedule tool go_goroutine_moves_between_threads
go_goroutine_moves_between_threads() {
	decided a=10 --under main.checkout -- go_shop_stripped threads
	samples tid,addr
	expect "threads with marks" "$(awk '$2 ~ /^1a0/ { print $1 }' samples | sort -u | wc -l)" 10
}

schedule tool go_stack_growth
go_stack_growth() {
	local start address copied=0

	# Go has the kernel split a huge page of stacks here, which hides them for a moment.
	marked "" --under main.checkout -- go_shop_stripped growth
	start=$(grep -E '^[0-9]+$' err)
	while read -r address; do
		copied=$((copied + (0x$address >= start && 0x$address < start + (1 << 20))))
	done < <(sed 's/...$/000/' samples | sort -u)
	expect "pages that the copy touched" "$copied" 256
}

schedule tool go_system_stack
go_system_stack() { decided a=2 --under main.checkout -- go_shop_stripped runtime; }

# Go installs its handler through libc if it has one, which then supplies the way back.
schedule tool go_signal_handler
go_signal_handler() {
	local program

	for program in go_shop_stripped go_shop_pie; do
		record "${marks[@]}" --under main.checkout -- "$program" signals
		expect_marks "a=$(sed -n 's/^a //p' err)"
	done
	record "${marks[@]}" --under runtime.sigtramp --not-under main.browse -- go_shop signals
	samples addr
	[[ $(tally) =~ ^a=[0-9]+$ ]] || fail "the handler's own marks: $(tally)"
}

schedule tool go_panic_at_a_first_instruction
go_panic_at_a_first_instruction() { decided "a=1 b=1" --under main.touch -- go_shop_stripped panic; }

schedule tool go_preemption
go_preemption() { decided a=5 --under main.checkout -- go_shop_stripped preempted; }

schedule tool go_cgo
go_cgo() {
	marked a=5 --under main.checkout -- go_shop_pie cgo
	marked "b=5 c=6" --not-under main.checkout -- go_shop_pie cgo
	marked "a=5 b=5" --under c_courier -- go_shop_cgo cgo
	marked "c=6" --under c_thread -- go_shop_cgo cgo
}
