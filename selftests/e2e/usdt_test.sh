# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# USDT probes of Debian's programs, as points.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

collection=(--from usdt:python:gc__start --to usdt:python:gc__done)

# Python fires these only while their semaphores are raised, and counts its collections itself.
schedule tool python_collections_in_forked_workers
python_collections_in_forked_workers() {
	cp /usr/bin/python3 .
	record -B -N "${collection[@]}" -- ./python3 -I -S -c '
import gc, os
gc.disable()
def collections(): return sum(generation["collections"] for generation in gc.get_stats())
before = collections()
for worker in range(3):
    if not os.fork():
        for _ in range(20): gc.collect()
        os.write(1, b"%d\n" % (collections() - before))
        os._exit(0)
    os.wait()
os.write(1, b"%d\n" % before)
os._exit(0)'
	expect_that collections "$(paste -sd+ out) >= 60"
	expect_windows $(($(paste -sd+ out)))
}

schedule tool from_throw_to_catch
from_throw_to_catch() {
	cp "$libraries/libstdc++.so.6" .
	export LD_LIBRARY_PATH=$PWD
	record -B -N --from usdt:libstdcxx:throw --to usdt:libstdc++.so.6:libstdcxx:catch -- throws_25
	expect_windows 25
}

# guarded LINKER PADDING OPTION...: a.out, in which two probes share the first semaphore.
guarded() {
	cat >guarded.c <<-'END'
		#define _SDT_HAS_SEMAPHORES 1
		#include <sys/sdt.h>
		__attribute__((section(".probes"), visibility("hidden")))
		volatile unsigned short app_begin_semaphore, app_end_semaphore;
		const char pad[PAD] = "x";
		int ENTRY(void)
		{
			for (int i = 0; i < 3; i++) {
				if (app_begin_semaphore && i) DTRACE_PROBE(app, begin);
				if (app_begin_semaphore && !i) DTRACE_PROBE(app, begin);
				if (app_end_semaphore) DTRACE_PROBE(app, end);
			}
			return app_begin_semaphore != 2 || app_end_semaphore != 1;
		}
	END
	gcc -fuse-ld="$1" -DPAD="$2" "${@:3}" guarded.c
}

guarded_probes=(-B -N --from usdt:app:begin --to usdt:app:end)

# These pack two writable segments into one page, and the kernel raises the semaphore in the first.
shared_page() {
	local padding shared=0

	# Where the page ends depends on the layout.
	for padding in 8 2000; do
		guarded "$1" "$padding" -DENTRY=main "${@:2}"
		record "${guarded_probes[@]}" -- ./a.out
		expect_windows 3
		expect_no_warning 'no sample fell'
		if grep -q "not after another exec" err; then shared=$((shared + 1)); fi
	done
	expect_that "layouts with a shared page" "$shared > 0"
}

schedule tool semaphores_linked_by_lld arch_is x86
semaphores_linked_by_lld() { shared_page lld; }

schedule tool semaphores_linked_by_mold arch_is x86
semaphores_linked_by_mold() { shared_page mold -no-pie; }

schedule kernel semaphores_of_a_library_linked_by_lld arch_is x86
semaphores_of_a_library_linked_by_lld() {
	guarded lld 8 -DENTRY=fire -shared -fPIC -o libguarded.so
	echo 'int fire(void); int main(void) { return fire(); }' >main.c
	gcc main.c -L. -lguarded -Wl,-rpath,"$PWD"
	record "${guarded_probes[@]}" -- ./a.out
	expect_windows 3
	expect_text err "not after another exec"
	try_record -B -N --from usdt:./libguarded.so:app:begin --to usdt:./libguarded.so:app:end -- env ./a.out
	expect_text err "warning: app:begin may not fire in a process that starts later"
}

lowered() { act '' && [ "$actor" = 0 ]; }

schedule tool raised_semaphores_are_lowered_after_sigkill arch_is x86
raised_semaphores_are_lowered_after_sigkill() {
	cat >main.c <<-'END'
		#include <stdio.h>
		extern volatile unsigned short app_begin_semaphore;
		int main(void)
		{
			FILE *cue = fopen("cue", "r"), *answer = fopen("answer", "w");
			do
				dprintf(fileno(answer), "%d 0\n", app_begin_semaphore);
			while (fgetc(cue) != EOF);
		}
	END
	guarded lld 8 -DENTRY=fire main.c
	open_stage
	start "${guarded_probes[@]}" -- ./a.out
	hear_command
	expect_text record.err "not after another exec"
	expect "the semaphore" "$actor" 2
	kill -KILL "$recorder"
	eventually lowered
}

# semaphore_is PID VALUE
semaphore_is() {
	local address

	address=$(readelf -n python3 | grep -A1 'Name: gc__start' | grep -o '0x[0-9a-f]*$')
	(($(dd if="/proc/$1/mem" bs=1 skip=$((address)) count=2 status=none | od -An -tu2) == $2))
}

schedule kernel semaphores_are_restored_after_sigkill
semaphores_are_restored_after_sigkill() {
	local parent child

	cp /usr/bin/python3 .
	open_stage
	./python3 -I -S -c '
import os, signal
cue, answer = open("cue"), open("answer", "w", 1)
print(os.getpid(), 0, file=answer)
cue.readline()
if not os.fork(): print(os.getpid(), 0, file=answer)
signal.pause()' &
	hear
	parent=$actor
	semaphore_is "$parent" 0
	attach "${collection[@]}" -p "$parent"
	act fork
	child=$actor
	semaphore_is "$parent" 1
	semaphore_is "$child" 1
	kill -KILL "$recorder"
	eventually semaphore_is "$parent" 0
	eventually semaphore_is "$child" 0
}
