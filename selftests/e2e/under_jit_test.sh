# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --under jit:NAME: a program that writes its own perf map, CPython and node.
# shellcheck source=selftests/e2e/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

node_flags=(--perf-basic-prof --interpreted-frames-native-stack --no-turbo-inlining)
# The arm64 guest has none.
with_node='arch_is x86 || type node &>/dev/null'

# An empty /tmp until the test ends. A guest's is the host's, where other guests use the same pids.
private_tmp() {
	local kept

	python=$(<"$bin/jit_python")
	mkdir tmp
	mount -t tmpfs tmpfs tmp
	for kept in "${bin%/*}" "${python%/usr/bin/*}"; do
		[[ $kept != /tmp/* ]] || { mkdir -p ".$kept" && mount --bind "$kept" ".$kept"; }
	done
	mount --move tmp /tmp
	trap 'umount -l /tmp' EXIT
}

# perfgate reads the maps between any two requests.
settle() { control status && control status; }

# play COMMAND...: each is obeyed, and what it wrote to a map has reached the filter.
play() {
	local command

	for command; do act "$command" && settle; done
}

# run OPTION... -- COMMAND...
run() {
	open_stage
	start "${marks[@]}" "$@"
	hear_command
	settle
}

# What is written to record.err is written before the command starts, or at the end.
expect_said() { expect_text record.err "$1"; }

# Samples are undecided until their code's line has been read, and a test has few samples.
expect_no_other_warning() { expect_no_warning "samples may be missing"; }

# expect_script_marks TALLY: the scripts have their labels at the other end of the address.
expect_script_marks() {
	samples addr
	sed -Ei 's/^.*(aa|bb|cc)7$/1\1000000000/; s/^1(.)./1\1/' samples
	expect marks "$(tally)" "$1"
}

schedule engine follows_a_map
follows_a_map() {
	private_tmp
	run --under jit:checkout --not-under 'jit:log*' -- jit_generator
	play 'list 0 checkout' 'list 1 browse' 'list 2 logger'
	act 'in 0 mark a 3' && act 'in 101 mark a 4' && act 'in 1 mark b 5' && act 'in 02 mark c 6'
	act 'mark d 7' && act 'in 3 mark e 8'
	end_actor
	expect_marks "a=7"
	expect_that "unlisted code is undecided" "$(account undecided unlisted_jit_code) >= 8"
	expect_said "under jit:checkout matches checkout"
	expect_no_other_warning
}

schedule tool later_lines_evict
later_lines_evict() {
	private_tmp
	run --under jit:checkout -- jit_generator
	play 'list 0 checkout' 'in 0 mark a 1' 'list 0 browse' 'in 0 mark b 2'
	# One byte is enough to show that all of the old code has gone.
	play 'list 1 checkout'
	printf '20000007f 1 browse\n0x200000080 0x40 check' >>"/tmp/perf-$actor.map"
	settle
	act 'in 1 mark c 3' && act 'in 2 mark d 4'
	printf 'out\r\n2000000c0 ffffffff checkout\n' >>"/tmp/perf-$actor.map"
	settle
	act 'in 2 mark e 5'
	echo '2000000c0 40 checkout' >"/tmp/perf-$actor.map"
	settle
	act 'in 2 mark b 6' && act 'in 3 mark f 7'
	rm "/tmp/perf-$actor.map"
	play 'list 4 checkout' 'in 3 mark b 8' 'in 4 mark f 9'
	# By now it is known to reuse addresses, so a line counts even before it has been read.
	freeze "$recorder"
	act 'list 4 browse' && act 'in 4 mark b 10'
	kill -CONT "$recorder"
	end_actor
	expect_marks "a=1 e=5 f=16"
	expect_said "skipped 1 line of a perf map"
}

schedule kernel stub_shows_its_caller
stub_shows_its_caller() {
	private_tmp
	run --under jit:checkout -- jit_generator
	play "list 1 JS:*'checkout /my shop.js:1:2" 'list 9 Builtin:Store' 'store a 3'
	play 'list 1 JS:^browse /checkout .js:3:4' 'store b 4'
	end_actor
	expect_marks "a=3"
}

schedule kernel fork_and_exec
fork_and_exec() {
	private_tmp
	run --under jit:checkout -- jit_generator
	play 'list 0 checkout' 'list 1 checkout'
	# The kernel alone must see to the fork and the exec, at once.
	freeze "$recorder"
	act fork && act 'in 0 mark a 1' && act exec && act 'in 0 mark b 2' && act end
	kill -CONT "$recorder"
	play fork 'list 1 browse' 'in 0 mark c 3' 'in 1 mark b 4' end 'in 1 mark d 5'
	play exec 'in 0 mark b 6' 'list 2 checkout' 'in 1 mark b 7' 'in 2 mark e 8'
	end_actor
	expect_marks "a=1 c=3 d=5 e=8"
}

schedule tool running_child_inherits
running_child_inherits() {
	private_tmp
	open_stage
	jit_generator &
	hear
	act 'list 0 checkout' && act fork && act 'list 1 browse'
	try_record --dry-run --under jit:checkout --under jit:absent -p "$actor"
	expect_text out "perf map 2 ranges for process $actor.*under jit:checkout matches checkout"
	attach --under jit:checkout -p "$actor"
	act 'in 01 mark a 3' && act 'in 1 mark b 4'
	detach
	expect_marks "a=3"
	expect "undecided samples" "$(account undecided unlisted_jit_code)" 0
}

schedule system met_by_its_samples
met_by_its_samples() {
	private_tmp
	open_stage
	jit_generator &
	hear
	act 'list 0 checkout'
	attach --under jit:checkout -a
	play 'in 0 mark b 1' 'in 0 mark a 3'
	detach
	expect_marks "a=3"
}

schedule tool in_a_container
in_a_container() {
	private_tmp
	mkdir inner
	# Left by the container's last run, which had the same pid.
	echo '200000000 40 checkout' >inner/perf-1.map
	touch -d '1 minute ago' inner/perf-1.map
	# shellcheck disable=SC2016 # the inner shell expands it
	run --under jit:checkout -- unshare --pid --fork --mount \
		sh -c 'exec 9<"$(command -v jit_generator)"; mount --bind inner /tmp; exec /proc/self/fd/9'
	play 'in 0 mark b 2' 'list 1 checkout' 'in 0 mark b 3' 'in 1 mark a 4'
	end_actor
	expect_marks "a=4"
}

schedule tool untrusted_maps
untrusted_maps() {
	private_tmp
	run --under jit:checkout -- jit_generator
	echo '200000000 40 checkout' | tee /tmp/linked >/tmp/foreign
	ln -s linked "/tmp/perf-$actor.map"
	settle && act 'in 0 mark b 1'
	mkfifo /tmp/fifo && mv /tmp/fifo "/tmp/perf-$actor.map"
	settle
	chown 12345 /tmp/foreign && mv /tmp/foreign "/tmp/perf-$actor.map"
	settle && act 'in 0 mark b 2'
	end_actor
	expect_marks ""
	expect_said "not a regular file.*belongs to another user.*no recorded process wrote"
}

schedule tool idle_stays_idle
idle_stays_idle() {
	private_tmp
	run --under jit:chekcout -- jit_generator
	play 'list 0 py::Cart.checkout:/shop.py'
	eventually waits_for_ever
	end_actor
	expect_said "jit:chekcout matched no line of a perf map.*did you mean jit:checkout\?"
}

# With no deadline, the timeout of poll() is the greatest int. arm64's ppoll() has it in memory.
waits_for_ever() {
	local call seconds

	read -ra call <"/proc/$recorder/syscall"
	case $arch:${call[0]} in
	x86:7) [ "${call[3]}" = 0x7fffffff ] ;;
	arm64:73)
		seconds=$(dd if="/proc/$recorder/mem" bs=1 skip=$((call[3])) count=8 status=none | od -An -tu8)
		((seconds == 0x7fffffff / 1000))
		;;
	*) false ;;
	esac
}

# warm_up: the first call of a function is made before perfgate can have read its line.
warm_up() { control off && play checkout browse && control on; }

schedule tool cpython
cpython() {
	private_tmp
	run --under 'jit:py::Cart.checkout:*' --not-under jit:log -- "$python" -X perf "$bin/jit_shop.py"
	warm_up
	act checkout && act browse
	# A forked child is still in its parent's call, and lists its functions afresh.
	control off && play fork browse && control on
	act browse && act end
	end_actor
	expect_script_marks "a=6 b=5"
	expect_no_other_warning
}

schedule tool cpython_activated_later
cpython_activated_later() {
	private_tmp
	open_stage
	"$python" "$bin/jit_shop.py" &
	hear
	try_record --dry-run --under jit:checkout -p "$actor"
	expect_text err "process $actor is Python without -X perf"
	act activate && act checkout && act browse
	attach --under jit:checkout -p "$actor"
	act checkout && act browse
	detach
	expect_script_marks "a=3 c=2"
	expect_no_other_warning
}

schedule tool node_in_every_tier "$with_node"
node_in_every_tier() {
	local tier

	private_tmp
	NODE_OPTIONS=${node_flags[*]::2} run --under jit:checkout --not-under jit:log -- \
		node --allow-natives-syntax "${node_flags[2]}" "$bin/jit_shop.js"
	for tier in prepare baseline optimize; do
		control off && play "$tier"
		warm_up
		act checkout && act browse
	done
	end_actor
	expect "tiers" "$(grep -oh '[~^*]checkout ' /tmp/perf-*.map | sort -u | tr -d '\n')" \
		'*checkout ^checkout ~checkout '
	expect_script_marks "a=9"
	expect_no_other_warning
}

# planned OPTION... -- COMMAND...: what a dry run warns of, in err.
planned() {
	record --dry-run --under jit:f -- "$@"
	expect_text out "under jit:f matches no line"
}

schedule tool missing_flags
missing_flags() {
	private_tmp
	planned "$python" shop.py -X perf
	expect_text err "is Python without -X perf"
	PYTHONPERFSUPPORT=1 planned "$python" -I shop.py
	expect_text err "is Python without -X perf"
	printf '#!%s -uXperf\n' "$python" >script && chmod +x script
	planned ./script
	expect_no_text err warning
}

schedule tool missing_flags_of_node "$with_node"
missing_flags_of_node() {
	planned node -r x --perf_basic_prof shop.js "${node_flags[@]}"
	expect_text err "is node without ${node_flags[*]:1}, so a call that is interpreted or inlined"
}

schedule tool missing_flags_of_a_child
missing_flags_of_a_child() {
	private_tmp
	# shellcheck disable=SC2016 # the inner shell expands it
	start -B -N -e page-faults --under jit:f -- \
		sh -c 'mkfifo cue answer; "$0" -S -c "open(\"cue\").read()"' "$python"
	once_started test -p cue
	exec {cue}>cue
	settle
	exec {cue}>&-
	finish 0
	expect_said "process [0-9]+ is Python without -X perf.*no recorded process wrote"
}

schedule tool unsupported_runtimes
unsupported_runtimes() {
	# Only a program's name is looked at.
	cp /usr/bin/touch python3.11 && ln -s python3.11 python3
	refused "is a Python older than 3.12" --under jit:f -- ./python3 started
	cp /usr/bin/touch java
	refused "is Java, whose perf map is a snapshot" --under jit:f -- ./java started
}
