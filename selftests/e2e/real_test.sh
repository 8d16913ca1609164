# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian's optimised and stripped builds, with the calls counted a second time by other means.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

redis=(./redis-server --port 0 --unixsocket socket --save '' --logfile log)

# It is one program, which goes by its name. This way no service is installed.
copy_redis() { cp /usr/bin/redis-check-rdb redis-server; }

copy_library() {
	mkdir -p lib
	cp "$libraries/$1" lib/
	export LD_LIBRARY_PATH=$PWD/lib
}

# instructions FILE FUNC: the mnemonics, in the file instructions.
instructions() {
	objdump -d --no-show-raw-insn --disassemble="$2" "$1" | awk '/^ +[0-9a-f]+:/ { print $2 == "b" ? "jmp" : $2 }' >instructions
}

# Warnings but the one that short calls may earn.
expect_no_doubt() { expect_no_warning 'no sample fell'; }

is_ready() { [ -e log ] && [[ $(<log) == *[Rr]'eady to accept connections'* ]]; }

# ask_redis ROUNDS [COMMAND...]: each round has one SET, two GETs and one KEYS.
ask_redis() {
	local i

	for ((i = 0; i < $1; i++)); do
		printf '%s\n' "SET key$i $i" "GET key$i" "GET missing" "KEYS key$i" >&3
		printf '%s\n' OK "$i" "" "key$i"
	done 3>requests >expected
	printf '%s\n' "${@:2}" "INFO commandstats" >>requests
	redis-cli -s socket <requests >replies
	head -n $((4 * $1)) replies | cmp - expected
}

# redis_counted REGEX: the calls of those commands, by redis's own statistics.
redis_counted() {
	awk -F '[:=,]' -v name="^cmdstat_($1)$" '$1 ~ name { n += $3 } END { print n + 0 }' replies
}

# record_redis FUNC ROUNDS [COMMAND...]
record_redis() {
	copy_redis
	# A frequency starts from a period of one cycle, which gets an emulated PMU throttled.
	start -B -N -e cpu-clock -F 97 --in "$1" -- "${redis[@]}"
	once_started is_ready
	ask_redis "${@:2}"
	# SHUTDOWN would exit inside call().
	kill "$recorder"
	finish 0
	expect_no_doubt
}

schedule kernel redis_keys_has_no_ret
redis_keys_has_no_ret() {
	record_redis keysCommand 10
	expect "KEYS commands" "$(redis_counted keys)" 10
	expect_windows 10
}

# On arm64, Debian's keysCommand has a ret too.
schedule tool redis_functions_have_the_shapes_that_are_tested arch_is x86
redis_functions_have_the_shapes_that_are_tested() {
	copy_redis
	instructions redis-server keysCommand
	expect_text instructions jmp
	expect_no_text instructions ret
	instructions redis-server getCommand
	expect getCommand "$(<instructions)" jmp
}

schedule tool redis_get_is_one_jump
redis_get_is_one_jump() {
	# GETDEL runs the function that getCommand jumps to.
	record_redis getCommand 100 "GETDEL key1"
	expect "GET commands" "$(redis_counted get)" 200
	expect_windows 200
}

schedule tool redis_call
redis_call() {
	record_redis call 100 MULTI "INCR n" "INCR n" EXEC
	expect "INCR commands" "$(redis_counted incr)" 2
	# INFO has not yet counted itself, and EXEC's call holds those of the INCRs.
	expect_windows $(($(redis_counted '.*') + 1 - 2))
}

# One probe, as the manual has it, but with a threshold that only a stall of the machine would pass.
schedule tool redis_slow_commands_by_one_probe
redis_slow_commands_by_one_probe() {
	local ms=$((100 * patience)) logged found
	local spin="local function now() local t = redis.call('TIME') return t[1] * 1e6 + t[2] end
		local stop = now() + $((ms * 1500)) while now() < stop do end"

	copy_redis
	# Typical calls are chosen on each CPU.
	taskset -c 0 "${redis[@]}" --enable-debug-command yes --slowlog-log-slower-than $((ms * 1000)) &
	server=$!
	eventually is_ready
	marks=(-B -N -F 997 --call-graph dwarf)
	attach -p "$server" --under call --slower-than "${ms}ms" --typical 1000
	redis-benchmark -s socket -t get -P 64 -n 50000 -q >replies
	redis-cli -s socket EVAL "$spin" 0 >replies
	redis-benchmark -s socket -t get -P 64 -n 50000 -q >replies
	redis-cli -s socket DEBUG SLEEP $((ms * 2))e-3 >replies
	detach
	redis-cli -s socket --json SLOWLOG GET >slowlog
	kill "$server"
	logged=$(jq -c 'reverse | map(.[2])' slowlog)
	found=$(jq -cs 'map(select(.outcome and (.typical | not))) | sort_by(.start_ns) |
		map((.end_ns - .start_ns) / 1000)' perf.data.windows)
	[[ $logged != *,*,* && $found != *,*,* ]] || stalled "a GET was slow"
	expect "logged commands" "$(jq -c 'map(.[3][0])' slowlog)" '["DEBUG","EVAL"]'
	expect "slow windows" "$(jq length <<<"$found")" 2
	# A virtual CPU that its host has stopped takes no samples.
	jq -e --argjson logged "$logged" '[., $logged] | transpose | all(.[0] / .[1] - 1 | fabs < 0.1)' \
		<<<"$found" >/dev/null || stalled "SLOWLOG has $logged us, and the windows $found"
	expect_that "typical windows" "$(grep -c '"typical":true' perf.data.windows) >= 99"
	samples ip,sym
	expect_text samples evalGenericCommand
	expect_text samples debugCommand
}

schedule tool redis_samples_are_from_inside
redis_samples_are_from_inside() {
	copy_redis
	start -e cpu-clock:u --in keysCommand -- "${redis[@]}" --enable-debug-command yes
	once_started is_ready
	ask_redis 1 "DEBUG POPULATE 200000" "KEYS *x"{,,,,} "EVAL 'for i = 1, 1e7 do end' 0"
	kill "$recorder"
	finish 0
	expect_windows 6
	samples ip,sym
	expect_text samples 'dictNext|stringmatch'
	expect_no_text samples 'debugCommand|dictAdd|luaV_execute'
	expect_kept
	expect_that "samples dropped" "$(account samples dropped) > 0"
}

# attached_to_redis FUNC REGEX
attached_to_redis() {
	local before

	ask_redis 3
	before=$(redis_counted "$2")
	attach -p "$server" --in "$1"
	ask_redis 50
	detach
	expect_that "commands" "$(redis_counted "$2") - $before >= 50"
	expect_windows $(($(redis_counted "$2") - before))
	expect_no_doubt
}

schedule tool redis_that_is_running
redis_that_is_running() {
	copy_redis
	"${redis[@]}" &
	server=$!
	eventually is_ready
	attached_to_redis call '.*'
	attached_to_redis keysCommand keys
	attached_to_redis getCommand get
	ask_redis 3
	kill "$server"
	wait "$server"
}

# same_as_gdb FUNC COMMAND...: for a function that does not recurse. gdb counts its entries.
same_as_gdb() {
	local calls

	"${@:2}" >expected
	gdb -nx -batch -ex 'set breakpoint pending on' -ex "break $1" \
		-ex 'ignore 1 1000000' -ex run -ex 'info breakpoints' --args "${@:2}" >gdb.out 2>gdb.err
	calls=$(awk '/already hit/ { print $4 }' gdb.out)
	expect_that "calls of $1" "${calls:-0} >= 50"
	record -B -N --in "$1" -- "${@:2}"
	cmp out expected
	expect_windows "$calls"
	expect_no_doubt
}

schedule tool libsqlite3
libsqlite3() {
	local function

	echo 'SELECT value, hex(value) FROM generate_series(1, 60);' >rows.sql
	copy_library libsqlite3.so.0
	# One with a large switch, one that ends in a jump, and one that jumps through a pointer.
	for function in sqlite3VdbeExec sqlite3_column_text sqlite3MallocSize; do
		same_as_gdb "$function" sqlite3 -init rows.sql :memory: .quit
	done
}

# libc_calls FUNC CALLS COMMAND...
libc_calls() {
	"${@:3}" >expected
	record -B -N --in "libc:$1" -- "${@:3}"
	cmp out expected
	expect_windows "$2"
}

schedule tool libc_write
libc_write() {
	local dd=(dd if=/dev/zero bs=1 count=500 status=none)

	copy_library libc.so.6
	strace -o writes -e trace=write "${dd[@]}" >/dev/null
	expect "writes traced" "$(grep -c '^write(' writes)" 500
	libc_calls write 500 "${dd[@]}"
	expect_no_doubt
}

schedule tool libc_readdir
libc_readdir() {
	copy_library libc.so.6
	mkdir folder
	touch folder/{1..200}
	# Also "." and "..", and the call that finds the end.
	libc_calls readdir 203 ls folder
	expect_no_doubt
}

# slow_redis OPTION...: record 50,000 GETs, a KEYS * in every thousand, and five sleeps.
slow_redis() {
	local server i

	copy_redis
	rm -f log
	"${redis[@]}" --enable-debug-command yes --slowlog-log-slower-than 4500 --slowlog-max-len 9999 &
	server=$!
	eventually is_ready
	redis-cli -s socket DEBUG POPULATE 200000 >/dev/null
	redis-cli -s socket SLOWLOG RESET >/dev/null
	marks=()
	attach "$@" -p "$server"
	for ((i = 1; i <= 50; i++)); do
		printf 'GET key:%d\r\n' {1..1000}
		printf 'KEYS *\r\n'
		((i % 10)) || printf 'DEBUG SLEEP 0.02\r\n'
	done | redis-cli -s socket --pipe --pipe-timeout 0 >piped
	detach
	redis-cli -s socket --json SLOWLOG GET -1 >slowlog
	kill "$server"
	wait "$server"
}

schedule tool redis_against_its_slowlog
redis_against_its_slowlog() {
	slow_redis --in call --slower-than 5ms --call-graph dwarf -F 997
	# Redis times a little less of each call than we do, and a busy machine can stall it in between.
	jq -se --slurpfile log slowlog '
		map(select(.outcome)) as $kept | ($kept | map((.end_ns - .start_ns) / 1000) | sort | reverse) as $ours
		| ($log[0] | map(select(.[2] >= 5000))) as $slow | ($slow | map(.[2]) | sort | reverse) as $theirs
		| ($slow | map(select(.[3][0] == "DEBUG")) | length) == 5
		and ($ours | min) >= 5000
		and ([range($theirs | length) | $ours[.] + 1 >= $theirs[.]] | all)
		and ($kept | map(select(.off_cpu_ns >= 19e6)) | length) >= 5
		and ($kept | all(.on_cpu_ns > 0 and .on_cpu_ns + .off_cpu_ns == .end_ns - .start_ns))' perf.data.windows
	expect_windows 50056
	samples event,ip,sym
	awk -v RS= '/^ *context-switches/ { sleeps += /nanosleep.*debugCommand.* call\n/; next }
		/keysCommand/ { all++; keys += /keysCommand.* call\n.* main\n/ }
		END { print sleeps + 0, keys + 0, all + 0 }' samples >counts
	read -r sleeps keys all <counts
	expect_that "stacks asleep" "$sleeps >= 5"
	expect_that "whole stacks in KEYS" "$keys > 0 && $keys == $all"
}
