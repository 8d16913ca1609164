# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The choice of an engine, and what only some engines can do.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

record_on_any_engine() {
	try record --summary summary.json "${marks[@]}" --in outer -- actor 'a1 outer{ b2 }'
	expect "perfgate's status" "$status" 0
}

schedule engine patch_comes_first engine_is patch
patch_comes_first() {
	record_on_any_engine
	expect_marks b=2
}

schedule engine falls_back_to_bpf engine_is bpf patch
falls_back_to_bpf() {
	via=(without series)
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
