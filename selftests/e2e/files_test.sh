# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Which file a name means, and where its symbols and DWARF come from.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

sources=${BASH_SOURCE%/*}/../targets

# Files that are not the mapped inode

# start_waiter COMMAND...: as $target, once it is ready.
start_waiter() {
	rm -f cue answer
	open_stage
	"$@" <cue >answer &
	target=$!
	hear
}

# both_gate SPAN: --in and --under each keep one call's mark.
both_gate() {
	local option

	for option in --in --under; do
		attach -p "$target" "$option" "$1"
		act call
		detach
		expect_marks b=1
		expect_no_warning
	done
}

# replace FILE: by another program, as a package manager would.
replace() { cp "$bin/named_pie" "$1.new" && mv "$1.new" "$1"; }

schedule tool replaced_or_removed_program
replaced_or_removed_program() {
	cp "$bin/waiter" app
	start_waiter ./app
	replace app
	both_gate ./app:served
	rm app
	both_gate "$PWD/app:served"
}

schedule tool upgraded_library
upgraded_library() {
	cp "$bin/libplugin.so" libp.so.1.0
	ln -s libp.so.1.0 libp.so.1
	start_waiter env LD_PRELOAD="$PWD/libp.so.1" waiter
	cp "$bin/libactor.so" libp.so.1.1
	ln -sf libp.so.1.1 libp.so.1
	rm libp.so.1.0
	record --dry-run -p "$target" --in ./libp.so.1:plugged
	expect_text out "entry plugged $PWD/libp.so.1.0 .deleted"
}

schedule tool two_files_from_one_path
two_files_from_one_path() {
	local first

	cp "$bin/waiter" app
	start_waiter ./app
	first=$target
	rm app
	cp "$bin/waiter" app
	start_waiter ./app
	record --dry-run -p "$first,$target" --in ./app:served
	expect_text err "warning: the target has mapped several files from ./app"
}

schedule tool path_in_a_container
path_in_a_container() {
	mkdir private
	cp "$bin/named_pie" private/app
	# shellcheck disable=SC2016 # the inner shell expands it
	start_waiter unshare --mount sh -c 'mount -t tmpfs none private && cp "$0" private/app &&
		ln -s "$PWD/private/app" private/link && cp "$1" private/later.so && exec private/app' \
		"$bin/waiter" "$bin/libplugin.so"
	both_gate "$PWD/private/app:served"
	record --dry-run -p "$target" --in "$PWD/private/link:served"
	expect_text out "entry served $PWD/private/app:"
	record --dry-run -p "$target" --in "$PWD/private/later.so:plugged"
	expect_text out "entry plugged $PWD/private/later.so:"
}

schedule tool copied_up_by_overlayfs
copied_up_by_overlayfs() {
	mkdir layers merged
	mount -t tmpfs none layers
	trap 'umount --lazy merged layers' EXIT
	mkdir -p 'layers/lower one/bin' layers/{empty,upper,work}
	cp "$bin/waiter" 'layers/lower one/bin/app'
	mount -t overlay none merged \
		-o "lowerdir=$PWD/layers/empty:$PWD/layers/lower one,upperdir=layers/upper,workdir=layers/work"
	start_waiter merged/bin/app
	chmod 700 merged/bin/app
	test -f layers/upper/bin/app
	both_gate merged/bin/app:served
	both_gate served
}

# Symbols from elsewhere

both_find_work() {
	local option

	for option in --in --under; do
		record "${marks[@]}" "$option" work -- ./stripped
		expect_marks b=6
	done
}

schedule tool symbols_in_gnu_debugdata
symbols_in_gnu_debugdata() {
	objcopy --only-keep-debug "$bin/named_pie" mini
	strip --strip-debug mini
	xz mini
	strip -o bare "$bin/named_pie"
	objcopy --add-section .gnu_debugdata=mini.xz bare stripped
	both_find_work
	truncate -s -20 mini.xz
	objcopy --add-section .gnu_debugdata=mini.xz bare stripped
	refused "no function 'work'" --in work -- ./stripped
}

# publish FILE OWNER: in a debuginfod tree, under OWNER's build id.
publish() {
	install -D "$1" "server/buildid/$(readelf -n "$2" | sed -n 's/.*Build ID: //p')/debuginfo"
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
}

schedule tool symbols_from_debuginfod
symbols_from_debuginfod() {
	strip -o stripped "$bin/named_pie"
	publish "$bin/named_pie" stripped
	record --dry-run --in work -- named_pie
	record --dry-run --under always_inlined -- optimised
	DEBUGINFOD_URLS='' refused "no function 'work'" --in work -- ./stripped
	[ ! -e cache ] || fail "the server was asked with no need"
	both_find_work
	expect "files asked for" "$(find cache -name debuginfo | wc -l)" 1
	rm -r cache
	publish "$bin/named_lld" stripped
	refused "rejected: it is from another build.*no function 'work'" --in work -- ./stripped
}

# The server holds back the file's second half until the terminal has shown the first.
schedule tool download_shows_progress
download_shows_progress() {
	local port server terminal

	strip -o stripped "$bin/named_pie"
	open_stage
	python3 -I -c '
import socket, sys
body = open(sys.argv[1], "rb").read()
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
client = listener.accept()[0]
client.recv(65536)
half = len(body) // 2
client.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body) + body[:half])
input()
client.sendall(body[half:])' "$bin/named_pie" <cue >answer &
	server=$!
	hear
	port=$actor
	export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy='*'
	TERM=xterm script -qefc 'perfgate record --dry-run --in work -- ./stripped' screen >/dev/null &
	terminal=$!
	eventually grep -qs 'downloading the debug file of stripped: [0-9]*%' screen
	tell rest
	wait "$server"
	wait "$terminal"
	expect_text screen "entry work"
}

# DWARF in other forms

compile() { gcc -O2 -g "$@" "$sources"/names/{optimised,mark}.c -o app; }

sees_the_copy() {
	record --dry-run --in sometimes_inlined -- ./app
	expect_text err "sometimes_inlined is also inlined in 1 place, as in call_directly"
	record "${marks[@]}" --under always_inlined -- ./app
	expect_marks e=1
}

# admits REGEX
admits() {
	record --dry-run --in sometimes_inlined -- ./app
	expect_text err "cannot tell whether sometimes_inlined is also inlined: .*$1"
	record --dry-run --under sometimes_inlined -- ./app
	expect_text err "may miss inlined copies of sometimes_inlined: .*$1"
}

schedule tool dwarf_compressed_by_zstd
dwarf_compressed_by_zstd() {
	local offset

	objcopy --compress-debug-sections=zstd "$bin/optimised" app
	sees_the_copy
	offset=$(objdump -h app | awk '$2 == ".debug_info" { print $6 }')
	printf junk | dd of=app bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
	admits "compressed debug information that cannot be read"
}

schedule tool dwarf_in_dwo_and_dwp_files
dwarf_in_dwo_and_dwp_files() {
	compile -gdwarf-4 -gsplit-dwarf
	sees_the_copy
	dwp -e app
	rm ./*.dwo
	# libdw reads packages from 0.191.
	record --dry-run --in sometimes_inlined -- ./app
	expect_text err "is also inlined in 1 place|cannot tell whether .* \.dwp file"
	rm app.dwp
	admits "\.dwo or \.dwp file"
}

schedule tool dwarf_shared_by_dwz
dwarf_shared_by_dwz() {
	cp "$bin/optimised" app
	cp app twin
	dwz -m shared.dwz app twin
	sees_the_copy
	objcopy --compress-debug-sections=zstd shared.dwz
	sees_the_copy
	mv shared.dwz moved.dwz
	admits "dwz file"
	cp "$bin/named_pie" shared.dwz
	admits "dwz file"
	publish moved.dwz moved.dwz
	publish app app
	strip app
	sees_the_copy
}
