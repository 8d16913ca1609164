# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The choice of an engine, and what only some engines can do.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

record_on_any_engine() {
	try record --summary summary.json "${marks[@]}" --in outer -- actor 'a1 outer{ b2 }'
	expect "perfgate's status" "$status" 0
}

schedule engine cheapest_engine_is_chosen engine_is patch module
cheapest_engine_is_chosen() {
	record_on_any_engine
	expect_marks b=2
}

schedule engine falls_back_to_bpf engine_is bpf patch
falls_back_to_bpf() {
	via=(without series)
	record_on_any_engine
	engine=bpf expect_marks b=2
}

schedule system module_is_held_only_while_recording engine_is module
module_is_held_only_while_recording() {
	start_actor --in outer
	! rmmod perfgate 2>rmmod.err || fail "the module was unloaded under a recording"
	expect_text rmmod.err 'in use'
	act 'a1 outer{ b2 }'
	end_actor
	expect_marks b=2

	eventually rmmod perfgate
	trap 'insmod /run/perfgate.ko' EXIT
	refused 'perfgate.ko is not loaded' -- hard
	record_on_any_engine
	engine=bpf expect_marks b=2
}

# In the system set because it needs tracefs mounted.
schedule system tracepoints_are_gated engine_is patch module
tracepoints_are_gated() {
	record -e syscalls:sys_enter_madvise -B -N --in outer -- actor 'a10 outer{ b7 } a10'
	samples tid
	expect_kept
	expect samples.kept "$(account samples kept)" 7
	expect_that "samples dropped" "$(account samples dropped) >= 20"
}
