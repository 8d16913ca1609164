# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The README's commands, as it spells them.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

readme=${BASH_SOURCE%/*}/../../README.md

# shellcheck disable=SC2016 # the backticks are Markdown's
shown() { sed -n '/^```sh$/,/^```$/ { s/^sudo //; /^perf/p }' "$readme"; }

# What the commands name. The programs are private copies.
set_stage() {
	mkdir bin
	cp "$bin/server" .
	cp "$bin/go_shop" go-shop
	cp /usr/bin/python3 bin/
	cp /usr/bin/redis-check-rdb bin/redis-server
	export PATH=$PWD/bin:$PATH USER=root
	echo 'import gc; [gc.collect() for _ in range(200)]' >job.py
	printf '#!/bin/sh\nperfgate on job && ./server && perfgate off job\n' >long-job
	chmod +x long-job
}

# In namespaces, so that pidof finds no other redis, and the gate's name is free. That redis has two
# clients, whose commands sleep and compute.
run_apart() {
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare --pid --net --fork --mount-proc bash -ec '
		redis-server --port 0 --unixsocket socket --save "" --enable-debug-command yes >log &
		until redis-cli -s socket PING; do sleep 0.05; done >/dev/null 2>&1
		redis-cli -s socket -r -1 -i 0.1 DEBUG SLEEP 0.01 >/dev/null &
		redis-cli -s socket -r -1 -i 0.1 EVAL "for i = 1, 1e5 do end" 0 >/dev/null &
		while read -r -u 3 command; do
			eval "$command"
			[ ! -e perf.data.html ] || mv perf.data.html "page$((++pages)).html"
		done 3<commands' >out 2>err
}

schedule tool commands_for_one_target
commands_for_one_target() {
	set_stage
	# Only a guest may be sampled on every CPU.
	shown | grep -v -- ' -a ' | sed 's/ -p / --sampling per-task -p /' >commands
	run_apart
	expect "recordings with samples" "$(grep -c 'samples: [1-9][0-9]* kept' err)" "$(grep -c '^perfgate record' commands)"
	expect_no_text err 'never opened'
	expect_text page1.html parse_headers
	expect_no_text page1.html compact_log
	expect_text out '% [^%]* parse_headers.* kept for lasting 5.00 ms'
	expect_text page2.html debugCommand
}

schedule system commands_for_the_machine engine_is patch
commands_for_the_machine() {
	shown | grep -- ' -a ' >commands
	kernel_symbols
	bash -e commands 2>err
	expect_text err 'samples: [1-9][0-9]* kept, [1-9][0-9]* dropped'
}

schedule tool links_lead_somewhere
links_lead_somewhere() {
	local page link

	for page in "$readme" "${readme%/*}"/docs/*.md; do
		while read -r link; do
			[ -e "${page%/*}/${link%#*}" ] || fail "$page links to $link"
		done < <(grep -o ']([^)]*)' "$page" | sed 's/^](//; s/)$//')
	done
}
