# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --bpf, its examples, and a gate with no perfgate at all.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

obedient=(--bpf "$bin/obedient.bpf.o")
disable=syscall:1000 enable=syscall:1001 disable_all=syscall:1002 enable_all=syscall:1003

schedule engine for_one_thread_and_for_all
for_one_thread_and_for_all() {
	record "${marks[@]}" "${obedient[@]}" -- actor "a1 $enable b1 thread{ a1 } join $disable a1
		thread{ $enable_all } join c1 fork{ c1 $disable_all } join a1"
	expect_marks "b=1 c=2"
	expect_windows 2
}

schedule tool unbalanced_calls
unbalanced_calls() {
	start_actor "${obedient[@]}" --in outer --off
	act "repeat:1000{ $enable $enable_all } a1"
	control on
	act "b1 $disable b1 $disable_all a1 outer{ repeat:1000{ $disable $disable_all } c1 } $enable d1"
	act "$disable thread{ $enable e1 } join a1"
	end_actor
	expect_marks "b=2 c=1 d=1 e=1"
	expect_windows 4 1
}

schedule kernel labels_from_bpf
labels_from_bpf() {
	record -B -N --bpf "$bin/labelling.bpf.o" --windows -- labelling
	expect_labels -5000000000 '"user"' '"labelling"' '"constant"' '?' null 7
}

schedule tool labels_that_nothing_keeps
labels_that_nothing_keeps() {
	record -B -N --bpf "$bin/labelling.bpf.o" -- labelling
	expect_windows 7
	mkdir pins
	mount -t bpf none pins
	bpftool prog loadall "$bin/labelling.bpf.o" pins/programs
	expect "programs that bpftool loaded" "$(ls pins/programs)" label_windows
	umount pins
}

schedule tool example_write
example_write() {
	record -B -N --bpf "$bin/write.bpf.o" -- dd if=/dev/zero of=/dev/null count=300 status=none
	expect_windows 300
}

schedule tool example_argument
example_argument() {
	record -B -N --bpf "$bin/argument.bpf.o" -- sh -c '
		dd if=/dev/zero of=/dev/null bs=65535 count=50 status=none
		dd if=/dev/zero of=/dev/null bs=65536 count=7 status=none'
	expect_windows 7
}

waiting() { [ "$(grep -c -- '-> FLOCK' /proc/locks)" = "$1" ]; }

schedule kernel example_threshold in_guest
example_threshold() {
	local i waiters=()

	start_actor --bpf "$bin/threshold.bpf.o"
	exec {lock}>lock
	flock "$lock"
	for i in 1 2 3; do
		act a1
		flock lock true &
		waiters+=($!)
		eventually waiting "$i"
	done
	act b4
	kill "${waiters[0]}"
	wait "${waiters[0]}" || true
	act a1
	end_actor
	expect_marks "b=4"
	expect_windows 1
}

schedule tool faulty_objects
faulty_objects() {
	refused "invalid mem access 'scalar'.*verifier refused" --bpf "$bin/unverifiable.bpf.o" -- touch started
	expect_that "lines shown" "$(wc -l <err) <= 15"
	refused "cannot attach faulty .* to 'raw_tp/no_such_tracepoint'" --bpf "$bin/nowhere.bpf.o" -- touch started
	refused "does not include our header" --bpf "$bin/headerless.bpf.o" -- touch started
	refused "libbpf cannot read it" --bpf "$bin/actor" -- touch started
	head -c 1000 "$bin/write.bpf.o" >cut.o
	refused "libbpf cannot read it" --bpf cut.o -- touch started
	refused "No such file" --bpf missing.o -- touch started
	refused "not a regular file" --bpf . -- touch started
	refused "given twice" "${obedient[@]}" "${obedient[@]}" -- touch started
}

schedule system with_bpftool_alone engine_is patch module
with_bpftool_alone() {
	local word passed=('10[0-9]' 10 0)

	mkdir pins
	mount -t bpf none pins
	bpftool prog loadall "$bin/write.bpf.o" pins/programs pinmaps pins/maps
	for word in 0 1 2; do
		bpftool map update pinned pins/maps/perfgate_word key 0 0 0 0 value "$word" 0 0 0
		"$bin/bind" pins/maps/perfgate_word pins/maps/perfgate_thread pins/programs/* >out
		expect_text out "^${passed[word]} passed"
	done
	umount pins
}
