# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Keys are typed at an interactive bash, which finds the installed completion by itself.
# shellcheck source=selftests/install/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# press KEYS: prints the line that they leave. Nothing is run: Ctrl-T hands it over and clears it.
press() {
	cat >.bashrc <<-'END'
		. /usr/share/bash-completion/bash_completion
		bind -x '"\C-t": printf %s "$READLINE_LINE" >&3; READLINE_LINE='
	END
	printf '%s\024\n' "$1" | HOME=$PWD INPUTRC=/dev/null HISTFILE='' TERM=dumb \
		XDG_DATA_DIRS="$prefix/share:/usr/share" setsid -w bash --rcfile .bashrc -i 3>.line >.screen 2>&1
	sed -i '/cannot set terminal process group\|no job control/d' .screen
	expect_no_text .screen '(bash|awk|sed|nm|cat|perfgate): '
	cat .line
}

# tab LINE ADDED
tab() { expect "Tab after '$1'" "$(press "$1"$'\t')" "$1$2"; }

# offered LINE: every candidate for its last word, which Meta-* inserts.
offered() {
	local line

	line=$(press "$1"$'\e*')
	xargs -r -n 1 printf '%s\n' <<<"${line#"${1% *}"}"
}

# offers LINE CANDIDATE...
offers() { expect_lines "after '$1'" "$(offered "$1")" "$(printf '%s\n' "${@:2}")"; }

schedule anyone the_subcommands_of_the_help
the_subcommands_of_the_help() {
	use "$prefix"
	offers 'perfgate ' "$(subcommands)"
	offers 'perfgate -' --help --version
	tab 'perfgate rec' 'ord '
	tab 'perfgate nonsense -' ''
}

schedule anyone the_options_of_the_help
the_options_of_the_help() {
	local name

	use "$prefix"
	for name in $(subcommands | grep -vx record); do
		offers "perfgate $name -" "$(options_of "$name" && echo --help)"
	done
	offers 'perfgate record --' "$(options_of record && perf record --list-opts | xargs -n 1)" --help
}

schedule anyone values
values() {
	use "$prefix"
	perfgate record --help >help
	offers 'perfgate record --engine ' \
		"$(sed -n 's/^  --engine ENGINE *\(.*\) (.*/\1/p' help | sed 's/,\| or//g' | xargs -n 1)"
	offers 'perfgate attach --scope ' thread all
	tab 'perfgate record -g --scope=t' 'hread '
	tab 'perfgate record --call-graph d' 'warf '
	tab 'perfgate record -e page-f' 'aults '
	tab 'perfgate windows --top ' 'all '
	tab 'perfgate record --name ' ''
	tab 'perfgate record --duration ' ''
	offered 'perfgate attach --off ' | grep -x $$ >/dev/null
	offered 'perfgate record -gp ' | grep -x $$ >/dev/null
}

schedule anyone spans_and_points
spans_and_points() {
	use "$prefix"
	cp "$work/installed/calls" .
	offers 'perfgate record --in ' kernel: syscall:
	offers 'perfgate record --under ' jit: kernel: syscall:
	tab 'perfgate attach --not-under ./calls:req' 'uest '
	tab 'perfgate record --under=syscall:getsi' 'd '
	tab 'perfgate record --from tr' 'acepoint:'
	tab 'perfgate record --in syscall:getsi' 'd '
	tab 'perfgate record --in=syscall:getsi' 'd '
	tab 'perfgate record --in kernel:__x64_sys_getsi' 'd '
	tab 'perfgate record --in ./cal' 'ls'
	tab 'perfgate record --in ./calls:req' 'uest '
	tab 'perfgate record --in ./missing:req' ''
}

schedule anyone files
files() {
	use "$prefix"
	touch 'my run.data' toggle.bpf.{c,o}
	tab 'perfgate fold -i my' '\ run.data '
	tab 'perfgate diff before my' '\ run.data '
	tab 'perfgate report --output=my' '\ run.data '
	tab 'perfgate record -o my' '\ run.data '
	tab 'perfgate record --summary my' '\ run.data '
	tab 'perfgate record --app=my' '\ run.data '
	tab 'perfgate record --bpf tog' 'gle.bpf.o '
}

schedule anyone commands
commands() {
	use "$prefix"
	touch input.txt
	tab 'perfgate record -- sha256s' 'um '
	tab 'perfgate record -F 99 -g --app sha256s' 'um '
	tab 'perfgate record --in syscall:read --scope=all -- sha256s' 'um '
	tab 'perfgate record --in syscall:read -- cat inp' 'ut.txt '
	tab 'perfgate record --in syscall:read cat --show-ta' 'bs '
}

schedule root live_gates
live_gates() {
	use "$prefix"
	engine=bpf
	mkfifo cue
	exec {cue}<>cue
	start -B -N --off -- sh -c 'read -r _ <cue'
	trap 'tell end' EXIT
	once_started is_live
	for name in on off status reset; do tab "perfgate $name ${gate%?}" "${gate: -1} "; done
	tab "sudo perfgate status --json ${gate%?}" "${gate: -1} "
	tab "perfgate on $gate ${gate%?}" ''
	tell end
	finish 0
	tab "perfgate on ${gate%?}" ''
}
