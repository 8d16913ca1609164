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
	cp /usr/lib/x86_64-linux-gnu/libstdc++.so.6 .
	cat >throws.cc <<-'END'
		int main() { for (int i = 0; i < 25; i++) try { throw i; } catch (int) {} }
	END
	g++ -o throws throws.cc -Wl,-rpath,"$PWD"
	record -B -N --from usdt:libstdcxx:throw --to usdt:libstdc++.so.6:libstdcxx:catch -- ./throws
	expect_windows 25
}

# lld packs two writable segments into one page, and the kernel raises the semaphore in the first.
schedule tool semaphore_in_a_shared_page
semaphore_in_a_shared_page() {
	local padding warned=0

	sed 's/aligned(4096), //' "${BASH_SOURCE%/*}/../../user/include/perfgate.h" >main.c
	echo 'const char pad[PAD] = "x"; int main(void) { perfgate_begin(); perfgate_end(); }' >>main.c
	# Where the page ends depends on the layout.
	for padding in 8 1400 2800; do
		gcc -fuse-ld=lld -DPAD="$padding" main.c
		record -B -N --from usdt:perfgate:begin --to usdt:perfgate:end -- ./a.out
		if grep -q "share its semaphore's page" err; then warned=$((warned + 1)); else expect_windows 1; fi
	done
	expect_that "layouts warned of" "$warned > 0"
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
