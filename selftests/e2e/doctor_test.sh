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
	expect_refusal "'--jsno'.*doctor \[--json\]"
	try doctor surplus
	expect_refusal surplus
}
