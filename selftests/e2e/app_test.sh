# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --app, and perfgate.h.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

nested='app_end a1 app_begin b1 app_begin b1 app_end thread{ c1 } join b1 app_end app_end a1
	app_begin d1 app_end a1'

schedule engine for_one_thread
for_one_thread() {
	record "${marks[@]}" --app -- actor "$nested"
	expect_marks "b=3 d=1"
	expect_windows 2
}

schedule engine for_all_threads
for_all_threads() {
	record "${marks[@]}" --app --scope all -- actor "$nested"
	expect_marks "b=3 c=1 d=1"
	expect_windows 2
}

schedule tool for_all_beside_another_trigger
for_all_beside_another_trigger() {
	record "${marks[@]}" --app --scope all --in outer -- actor "$nested outer{ e1 app_end e1 } a1"
	expect_marks "b=3 c=1 d=1 e=2"
	expect_windows 3
}

# A shell has no probes, so only the mapped word can open these windows.
schedule tool the_word_needs_no_probe_or_system_call
the_word_needs_no_probe_or_system_call() {
	local call

	call=syscall:$(syscall_number getppid)
	record "${marks[@]}" --app --scope all -- \
		sh -c "strace -o calls actor 'a1 $call repeat:1000{ app_begin app_end } $call app_begin b1'"
	expect_windows 1000 1
	expect_text calls $'getppid[^\n]*\ngetppid'
}

schedule tool without_the_environment_or_the_descriptor
without_the_environment_or_the_descriptor() {
	record "${marks[@]}" --app=actor --scope all -- env -i "$bin/actor" "$nested"
	expect_marks "b=3 c=1 d=1"
	expect_windows 2
	head -c 4096 /dev/zero >other
	# shellcheck disable=SC2016 # the inner shell expands these
	record "${marks[@]}" --app=actor --scope all -- \
		bash -c 'eval "exec ${PERFGATE_APP%:*}<>other"; exec actor "$1"' bash "$nested"
	expect_marks "b=3 c=1 d=1"
	cmp -n 4096 other /dev/zero
}

schedule tool a_running_application
a_running_application() {
	start_target 'app_begin serve'
	attach --app -p "$target"
	act 'a1 app_end a1 app_begin b2 app_end a1'
	detach
	end_target
	expect_marks "b=2"
	expect_windows 1
}

schedule tool misuse_cannot_override_off
misuse_cannot_override_off() {
	start_actor --app --scope all --off
	act 'repeat:5000000{ app_begin } a1'
	control on
	act 'b1 repeat:5000000{ app_end } a1 app_begin c1 app_end a1'
	end_actor
	expect_marks "b=1 c=1"
	expect_windows 2
}

schedule tool contended
contended() {
	record "${marks[@]}" --app --scope all -- \
		actor 'repeat:8{ thread{ repeat:200000{ app_begin app_end } app_begin b1 app_end } } join a1'
	expect_marks "b=8"
	expect "windows abandoned" "$(account windows abandoned)" 0
}

schedule tool the_command_gets_one_descriptor
the_command_gets_one_descriptor() {
	record --app --scope all -- sh -c 'ls -l /proc/$$/fd'
	expect "descriptors of the kernel's" "$(grep -o 'anon_inode:.*\|socket:' out)" anon_inode:bpf-map
}

schedule tool nothing_happens_without_perfgate
nothing_happens_without_perfgate() {
	local value

	for value in '' 0:1 1 99999999999999999999:1 : x; do
		PERFGATE_APP=$value actor "$nested"
	done
	record "${marks[@]}" --in outer -- actor "$nested outer{ e1 }"
	expect_marks "e=1"
}

# labelled_by_the_application [OPTION...]
labelled_by_the_application() {
	record -B -N --app --windows "$@" -- labelling
	expect_labels -5000000000 null '"outer"' null '""' '"never read"' "\"$(printf 'x%.0s' {1..256})\"..."
}

schedule kernel labels_of_a_thread
labels_of_a_thread() { labelled_by_the_application; }

schedule tool labels_of_all_threads
labels_of_all_threads() { labelled_by_the_application --scope all; }

schedule tool labelled_begins_need_no_windows_file
labelled_begins_need_no_windows_file() {
	record -B -N --app -- labelling
	expect_windows 7
	record -B -N --app --scope all -- labelling
	expect_windows 7
}

# The arm64 guest has no compiler.
schedule tool builds_as_c_and_cxx arch_is x86
builds_as_c_and_cxx() {
	local compiler

	echo '#include <perfgate.h>
		void other(void); void other(void) { perfgate_end(); }' >other.c
	echo '#include <perfgate.h>
		void other(void); int main(void) { perfgate_begin(); other();
		perfgate_begin_number(7); other(); perfgate_begin_text("text"); other(); return 0; }' >main.c
	for compiler in 'gcc -std=c89' 'clang -std=c17' 'g++ -xc++ -std=c++98' 'clang++ -xc++ -Wold-style-cast -flto -fuse-ld=lld'; do
		$compiler -O2 -Wall -Wextra -Werror -I"${BASH_SOURCE%/*}/../../user/include" main.c other.c
		record -B -N --app --windows -- ./a.out
		expect_labels null 7 '"text"'
	done
	gcc -DPERFGATE_DISABLE -Wall -Wextra -Werror -I"${BASH_SOURCE%/*}/../../user/include" main.c other.c
}

schedule tool no_calls
no_calls() {
	refused 'no call of perfgate_begin' --app -- touch started
	refused 'names no file' --app= -- touch started
}

schedule system ends_on_an_unrecorded_cpu
ends_on_an_unrecorded_cpu() {
	record "${marks[@]}" -C 0 --scope all --app --from outer --to inner -- \
		actor 'cpu:0 app_begin b1 cpu:1 app_end cpu:0 a1 outer{ c1 } cpu:1 inner{ } cpu:0 a1'
	expect_marks "b=1 c=1"
	expect_windows 2
}
