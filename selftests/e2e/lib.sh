# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What a test can call. A test runs in an empty directory, and fails with its first failing command.
set -Eeuo pipefail
trap 'status=$?; [ "$BASH_SUBSHELL" -gt 0 ] || fail "status $status from: $BASH_COMMAND"' ERR

# From the runner: the programs' directory, the engine, x86 or arm64, and a gate name that nobody
# else uses.
bin=${bin-} engine=${engine-} arch=${arch-} gate=${gate-} patience=${patience-1}
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

# Words to put before perfgate, such as "without bpf".
via=()
# Options that record every mark of the actor. Build ids take a guest seconds.
marks=(-e page-faults -c 1 -d -B -N)
status=0
# What the names of the kernel's functions for system calls begin with, and Debian's libraries' folder.
# shellcheck disable=SC2034 # for the tests
sys=__${arch/x86/x64}_sys libraries=/usr/lib/$HOSTTYPE-linux-gnu

# schedule SET TEST [CONDITION...]: the conditions are functions of the runner.
scheduled=()
schedule() { scheduled+=("$*"); }

# Assertions

fail() {
	local i=0

	echo "failed: $*" >&2
	while caller "$i" >&2; do i=$((i + 1)); done
	# Such a kernel preempts a tracepoint's program, and skips it for other tasks on that CPU meanwhile.
	if kernel_from 7.0 && grep -qs 'the kernel skipped' summary.json; then
		stalled "the kernel skipped a program that had been preempted"
	fi
	exit 1
}

# stalled WHY: the test is about a length of time, and the machine was too slow to set it up.
# The runner starts it again with four times the patience, and fails it at the third stall.
stalled() {
	echo "stalled: $*" >&2
	exit 75
}

# expect WHAT ACTUAL WANTED
expect() { [ "$2" = "$3" ] || fail "$1: got '$2', want '$3'"; }

# expect_that WHAT ARITHMETIC
expect_that() { (($2)) || fail "$1: $2 is false"; }

# expect_text FILE REGEX
expect_text() { [[ $(<"$1") =~ $2 ]] || fail "no /$2/ in $1: $(head -c 2000 "$1")"; }
expect_no_text() { [[ ! $(<"$1") =~ $2 ]] || fail "'${BASH_REMATCH[0]}' in $1"; }

eventually() {
	local deadline=$((SECONDS + 40 * patience)) pause=0.02

	# A guest's CPUs share one thread, so each look holds up what it waits for.
	[ -z "${PERFGATE_GUEST-}" ] || pause=0.1
	until "$@"; do
		[ "$SECONDS" -lt "$deadline" ] || fail "never true: $*"
		# A sleep that starts no process, which would cost a guest more than the sleep.
		[ -n "${idle-}" ] || exec {idle}<> <(:)
		read -r -t "$pause" -u "$idle" || true
	done
}

# Processes

state_of() {
	local stat

	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
	stat=${stat##*) }
	echo "${stat%% *}"
}

ended() { [[ $(state_of "$1") =~ ^Z?$ ]]; }

# freeze PID: returns once it has stopped.
freeze() {
	kill -STOP "$1"
	eventually grep -q '^State:.T' "/proc/$1/status"
}

# family PID: it and its descendants.
family() {
	local child

	echo "$1"
	for child in $(pgrep -P "$1"); do family "$child"; done
}

# perf_of PID: the perf among its descendants.
perf_of() {
	local pid

	for pid in $(family "$1"); do
		[ "$(<"/proc/$pid/comm")" != perf ] || echo "$pid"
	done
}

# as_user UID [CAPABILITY...]: perfgate runs as that user from here on.
as_user() {
	local caps=-all cap

	for cap in "${@:2}"; do caps+=,+$cap; done
	via=(setpriv --reuid "$1" --regid "$1" --clear-groups --inh-caps "$caps" --ambient-caps "$caps")
}

# Running perfgate. Its output goes to the files out and err, and its status to $status.

# The runner hides the kernel's symbols, for speed. This shows them for the rest of the test.
kernel_symbols() { [[ ! /proc/kallsyms -ef $bin/../kallsyms ]] || umount /proc/kallsyms; }

# symbols_for ARGUMENT...: those of a perfgate that may look at the kernel's symbols.
symbols_for() { [[ ! $* =~ kernel:|^(diff|doctor|fold|report) ]] || kernel_symbols; }

try() {
	symbols_for "$@"
	status=0
	"${via[@]}" perfgate "$@" >out 2>err || status=$?
}

# Only a guest may be sampled on every CPU, which perfgate might choose for a running target.
# sampling_for OPTION...: sets the array $sampling.
sampling_for() {
	sampling=()
	[[ -n ${PERFGATE_GUEST-} || ! " $* " =~ \ -[pt]\  ]] || sampling=(--sampling per-task)
}

try_record() {
	sampling_for "$@"
	try record --engine "$engine" --name "$gate" --summary summary.json "${sampling[@]}" "$@"
}

record() {
	try_record "$@"
	expect "perfgate's status" "$status" 0
}

# In the background, as $recorder, and with the signals that a shell ignores there restored.
start() {
	symbols_for "$@"
	sampling_for "$@"
	env --default-signal "${via[@]}" perfgate record --engine "$engine" --name "$gate" \
		--summary summary.json "${sampling[@]}" "$@" >record.out 2>record.err &
	recorder=$!
}

# finish STATUS
finish() {
	status=0
	wait "$recorder" || status=$?
	expect "perfgate's status" "$status" "$1"
}

control() {
	try "$1" "$gate"
	expect "the status of perfgate $1" "$status" 0
}

# once_started COMMAND...: like eventually, but gives up as soon as the recorder has.
once_started() { eventually recorder_runs_and "$@"; }

recorder_runs_and() {
	[ -e "/proc/$recorder" ] || fail "perfgate has ended"
	"$@"
}

is_live() { perfgate status "$gate" >/dev/null 2>&1; }

# expect_refusal REGEX: the last run failed with this cause, and an indented way out after it.
expect_refusal() {
	expect "perfgate's status" "$status" 125
	expect_text err "$1"
	expect_text err $'(^|\n)perfgate: [^\n]+\n(.*\n)?  +[^ ]'
}

# refused REGEX OPTION...: record is refused, starts no command and touches no recording.
refused() {
	echo new >perf.data
	echo old >perf.data.old
	try_record "${@:2}"
	expect_refusal "$1"
	expect_untouched
}

expect_untouched() {
	[ ! -e started ] || fail "the command was started"
	expect perf.data "$(<perf.data)" new
	expect perf.data.old "$(<perf.data.old)" old
}

syscall_number() { perfgate record --dry-run --in "syscall:$1" -- true | awk '$1 == "syscall" { print $3 }'; }

# Talking to an actor that plays "serve"

open_stage() {
	mkfifo -m 666 cue answer
	exec {cue}<>cue {answer}<>answer
}

# Waits for the actor, and sets $actor to its thread id and $answered to its monotonic time.
hear() {
	# shellcheck disable=SC2034 # for the tests
	read -r -t $((60 * patience)) -u "$answer" actor answered || fail "the actor does not answer"
}

# The first answer of an actor that perfgate starts.
hear_command() { once_started read -r -t 0 -u "$answer" && hear; }

tell() { echo "$1" >&"$cue"; }
act() { tell "$1" && hear; }

# start_actor OPTION...: record the marks of an actor that serves.
start_actor() {
	open_stage
	start "${marks[@]}" "$@" -- actor serve
	hear_command
}

# start_delayed MILLISECONDS OPTION...: an actor that serves, once -D has run out.
start_delayed() {
	rm -f cue answer ctl ack
	open_stage
	mkfifo ctl ack
	exec {ctl}<>ctl {ack}<>ack
	start -D "$@" --control fifo:ctl,ack -- actor serve
	hear_command
	# Commands are answered only after the delay.
	echo ping >&"$ctl"
	once_started read -r -t 0 -u "$ack"
}

end_actor() { tell end && finish 0; }

# start_target SCRIPT: an actor that is already running, as $target.
start_target() {
	open_stage
	actor "$1" 2>target.err &
	target=$!
	hear
}

end_target() {
	tell end
	wait "$target" || fail "the target ended with status $?"
}

# attach OPTION...: record marks until detach. The command's start says that the recording is on.
attach() {
	mkfifo attached detach
	exec {attached}<>attached {detach}<>detach
	start "${marks[@]}" "$@" -- sh -c 'echo >attached; read -r _ <detach'
	once_started read -r -t 0 -u "$attached"
}

detach() {
	echo >&"$detach"
	finish 0
	rm attached detach
}

# Reading the results

# account GROUP KEY: a value of summary.json. jq takes a guest a second to start.
account() {
	[[ $(<summary.json) =~ \"$1\":\ *\{[^}]*\"$2\":\ *([a-z0-9]+) ]] || fail "no $1.$2 in the summary"
	echo "${BASH_REMATCH[1]}"
}

# expect_windows CLOSED [ABANDONED]
expect_windows() {
	local closed=$1 abandoned=${2:-0}

	expect "windows opened, closed and abandoned" \
		"$(account windows opened) $(account windows closed) $(account windows abandoned)" \
		"$((closed + abandoned)) $closed $abandoned"
}

# expect_no_warning [START]: but one that begins so, and the two about the probes' cost. Those tell
# of the machine's speed, and overhead_test.sh checks when they are given.
# shellcheck disable=SC2120 # few tests pass it
expect_no_warning() {
	local allowed="the probes took about|the short windows' times are distorted${1:+|$1}"

	expect_text summary.json "\"warnings\": *\[([[:space:],]*\"($allowed)[^\"]*\")*[[:space:]]*\]"
}

# expect_labels LABEL...: those of all windows, in order, as JSON; null for none, ? for unreadable.
expect_labels() {
	expect labels "$(jq -rs 'map(select(.outcome)) | sort_by(.start_ns) | map(
		if .label_unreadable then "?" else .label | tojson end
		+ if .label_cut then "..." else "" end) | join(" ")' perf.data.windows)" "$*"
}

# samples FIELDS [OPTION...]: perf script's lines, in the file samples.
samples() {
	[[ $1 != *sym* ]] || kernel_symbols
	perf script -F "$@" >samples 2>script.err || fail "perf cannot read the recording"
	expect_no_text script.err "data size field is 0|[Ff]ailed to process"
}

# The marks in the file samples, as in "a=3 b=5".
tally() {
	awk '$NF ~ /^1[a-f]/ && length($NF) == 11 { n[substr($NF, 2, 1)]++ }
	END {
		for (i = 1; i <= 6; i++)
			if ((label = substr("abcdef", i, 1)) in n)
				out = out " " label "=" n[label]
		print substr(out, 2)
	}' samples
}

# The account and perf agree on the file samples.
expect_kept() {
	local lines

	mapfile lines <samples
	expect "samples.kept" "$(account samples kept)" "${#lines[@]}"
}

# expect_marks TALLY [OPTION...]: the recording has these marks and no other, and the account fits.
expect_marks() {
	samples addr "${@:2}"
	expect marks "$(tally)" "$1"
	expect_kept
	expect_text summary.json "\"engine\": *\"$engine\""
}
