# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfgate doctor.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

examine() {
	try doctor --json
	expect "the status of doctor" "$status" 0
	mv out report
}

# expect_report FILTER VALUE
expect_report() { expect "$1" "$(jq -r "$1" report)" "$2"; }

# expect_available GROUP KEYS: those and no other, less any that depend on this kernel.
expect_available() {
	expect_report ".$1 | del(.kernel_fentry, .kernel_kprobe) | map_values(select(.available))
		| keys_unsorted | join(\" \")" "$2"
}

# The kernel's BPF programs and probes. Only a guest has nobody else to change them.
traces() {
	bpftool prog show
	cat /sys/kernel/tracing/dynamic_events
}

traces_are() { [ "$(traces)" = "$1" ]; }

schedule engine finds_the_engine_and_the_triggers
finds_the_engine_and_the_triggers() {
	local before

	[ -z "${PERFGATE_GUEST-}" ] || before=$(traces)
	examine
	expect "doctor's stderr" "$(<err)" ""
	expect_report "[.can_record, .engines.$engine.available] | all" true
	expect_available triggers "function usdt syscall tracepoint app bpf"
	expect_available predicates under
	[ -n "${PERFGATE_GUEST-}" ] || return 0
	expect_report '[.triggers[].available] | all' true
	expect_report .basics.confined_probes.available "$([[ $(uname -r) == 6.1.* ]] && echo false || echo true)"
	eventually traces_are "$before"
}

schedule tool keys_are_a_promise
keys_are_a_promise() {
	examine
	expect_report 'keys_unsorted | join(" ")' \
		"version perfgate kernel can_record engine basics engines triggers predicates"
	expect_report '"\(.version) \(.kernel)"' "1 $(uname -r)"
	expect_report '.basics | keys | join(" ")' "confined_probes gate hardware_pmu perf"
	expect_report '.engines | keys | join(" ")' "bpf module patch"
	expect_report '.triggers | keys | join(" ")' \
		"app bpf function kernel_fentry kernel_kprobe syscall tracepoint usdt"
	expect_report '[.basics[], .engines[], .triggers[], .predicates[] | keys | join(" ")] | unique[]' \
		"available reason remedy tried"
	expect_report '[.basics[], .engines[], .triggers[], .predicates[] | if .available
		then (.reason, .remedy) == null else (.reason, .remedy | length) > 0 end] | all' true
	expect "files left behind" "$(ls -A)" $'err\nreport'
}

schedule tool agrees_with_record
agrees_with_record() {
	local name

	examine
	for name in patch module bpf; do
		try record --engine "$name" "${marks[@]}" -- true
		expect_report ".engines.$name.available == ($status == 0)" true
	done
	try record --summary summary.json -B -N -- true
	expect_report .engine "$(jq -r .engine summary.json)"
	expect_report .basics.hardware_pmu.available "$([[ $(perf evlist) == cycles* ]] && echo true || echo false)"
}

schedule tool text_gives_the_way_out
text_gives_the_way_out() {
	via=(without series)
	try doctor
	expect "the status of doctor" "$status" 0
	expect_text out $'\n  patch +no: [^\n]+\n +boot a kernel patched'
	expect_text out $'\n  syscall:NAME +yes\n'
	expect_text out 'record works here, with the (module|bpf) engine'
}

schedule tool without_privilege
without_privilege() {
	as_user 65534
	examine
	expect_report '"\(.can_record) \(.engine) \(.basics.perf.available)"' "false null true"
	expect_report '.basics.gate.remedy | test("sudo.*CAP_BPF")' true
	expect_report '[.engines[], .triggers[], .predicates[] | .tried or .available] | any' false
	try doctor
	expect_text out 'FILE:FUNC +not tried; it needs root.*record cannot run'
}

schedule tool with_capabilities_alone
with_capabilities_alone() {
	as_user 65534 bpf perfmon
	examine
	expect_report .can_record true
	expect_available triggers "syscall tracepoint bpf"
	expect_report '.triggers.function.remedy | test("root")' true
}

schedule tool without_perf
without_perf() {
	via=(env PATH="$bin")
	examine
	expect_report '"\(.can_record) \(.basics.perf.remedy)"' "false install it: apt install linux-perf"
	expect_available triggers "function usdt syscall tracepoint app bpf"
}

# expect_perf_hint OS-RELEASE HINT
expect_perf_hint() {
	printf '%b\n' "$1" >os-release
	# shellcheck disable=SC2016 # the inner shell expands it
	via=(unshare --mount sh -c 'mount --bind os-release /etc/os-release && PATH=$0 exec "$@"' "$bin")
	refused "no perf on the PATH.*$2" -- actor
}

schedule tool perfs_package_on_each_distribution
perfs_package_on_each_distribution() {
	expect_perf_hint 'ID_LIKE=debian\nID=ubuntu' 'apt install linux-tools-common'
	expect_perf_hint 'ID="rocky"\nID_LIKE="rhel centos fedora"' 'dnf install perf'
	expect_perf_hint 'ID=arch' 'pacman -S perf'
	expect_perf_hint 'ID=archery' "your distribution's package"
}

schedule tool kernel_without_a_feature
kernel_without_a_feature() {
	via=(without bpf)
	examine
	expect_report '.basics.gate.remedy | test("CONFIG_BPF_SYSCALL")' true
	via=(without perf_event_open)
	examine
	expect_available engines ""
	expect_available triggers "syscall tracepoint bpf"
	via=(without pidfd_getfd)
	examine
	expect_report '"\(.can_record) \(.basics.perf.remedy | test("pidfd_getfd"))"' "false true"
}

schedule tool stripped
stripped() {
	strip -o perfgate "$bin/perfgate"
	via=(env PATH="$PWD:$PATH")
	examine
	expect_available triggers "function usdt syscall tracepoint app bpf"
}

schedule tool bad_arguments
bad_arguments() {
	try doctor --jsno
	expect_refusal "'--jsno'.*doctor \[--self-test\] \[OPTIONS\]"
	try doctor surplus
	expect_refusal surplus
}

# self_test STATUS OPTION...
self_test() {
	try doctor --self-test --json "${@:2}"
	mv out report
	[ "$status" = "$1" ] || fail "the self-test ended with $status: $(<report)"
}

# perf_that COMMANDS: from now on, perf record first runs these.
perf_that() {
	mkdir shim
	# shellcheck disable=SC2016 # the script expands these
	printf '#!/bin/bash\n[[ " $* " != *" --control"* ]] || { %s; }\nexec %s "$@"\n' \
		"$1" "$(command -v perf)" >shim/perf
	chmod +x shim/perf
	PATH=$PWD/shim:$PATH
}

schedule engine self_test_passes
self_test_passes() {
	self_test 0 --engine "$engine"
	expect "doctor's stderr" "$(<err)" ""
	expect_report "[.passed, (.in, .under | .passed, .engine == \"$engine\", .leaked == 0,
		.kept > 0, .dropped > 0, (.event | test(\"cycles|clock\")))] | all" true
	expect "files left behind" "$(ls -A)" $'err\nreport'
	[[ $arch != arm64 || -z ${PERFGATE_GUEST-} ]] || expect_report '"\(.in.event) \(.under.event)"' "cycles cycles"
}

schedule tool self_test_finds_leaks
self_test_finds_leaks() {
	via=(without filtering)
	try doctor --self-test --engine bpf -e cpu-clock
	expect "the status of doctor" "$status" 1
	expect_text out '--in +cpu-clock, bpf engine: [1-9][0-9]* kept, 0 dropped; [1-9][0-9]* leaked, 0 missed'
	expect_text out '--under .* [1-9][0-9]* leaked.*passed the gate.*The self-test failed'
}

# The doctor, whose gate is named after it, is held until the switch is off. The job that does
# so must be no child of perf, which ends when one does.
schedule tool self_test_finds_misses
self_test_finds_misses() {
	# shellcheck disable=SC2016 # the script expands these
	perf_that 'read -r _ _ _ doctor _ </proc/$PPID/stat; kill -STOP $doctor
		({ perfgate off self-test-$doctor; kill -CONT $doctor; } &) >/dev/null 2>&1'
	self_test 1
	expect_report '[.passed == false, (.in, .under | .kept == 0, .missed > 0, .leaked == 0,
		(.reason | test("dropped samples from inside")))] | all' true
}

schedule tool self_test_needs_samples
self_test_needs_samples() {
	self_test 1 -e major-faults
	expect_report '[.in, .under | .reason | test("too few samples")] | all' true
}

schedule tool self_test_that_cannot_record
self_test_that_cannot_record() {
	self_test 125 -e no-such-event
	expect_report '"\(.passed) \(.in) \(.under)"' "false null null"
	expect_refusal 'no-such-event.*could not record its workload'
	try doctor -e cycles
	expect_refusal 'only to the self-test'
}
