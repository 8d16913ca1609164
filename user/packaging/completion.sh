# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bash completion for perfgate. Subcommands and options come from the help of perfgate and of perf.

# Offers the lines of stdin that fit. compgen -W would expand a name that came from a file.
_perfgate_offer() {
	mapfile -t COMPREPLY < <(typed=$cur awk 'substr($0, 1, length(ENVIRON["typed"])) == ENVIRON["typed"]')
}

_perfgate_words() { _perfgate_offer < <(printf '%s\n' "$@"); }

# Fills $takes from the help on stdin: for each option the name of its value, or "" if it needs none.
_perfgate_learn() {
	local line option short='(-[[:alnum:]])' long='(--[[:alnum:]-]+)'

	while IFS= read -r line; do
		[[ $line =~ ^\ {2,8}(-.*) && ${BASH_REMATCH[1]} =~ ^($short,?\ )?$long?(\ ([^ ]+))? ]] ||
			continue
		for option in "${BASH_REMATCH[2]}" "${BASH_REMATCH[3]}"; do
			[ -z "$option" ] || takes[$option]=${BASH_REMATCH[5]}
		done
	done
}

# Unlike perfgate list, this also sees root's gates, for a line that starts with sudo.
_perfgate_gates() { sed -n 's|.* 00010000 0005 .* @perfgate/\([[:alnum:]._-]*\)$|\1|p' /proc/net/unix; }

_perfgate_functions() {
	local file=$1

	__expand_tilde_by_ref file
	[[ $file == */* ]] || file=$(type -P -- "$file") || return
	{ nm --defined-only -- "$file"; nm --defined-only -D -- "$file"; } |
		sed -n 's/^[0-9a-f]* [tTWi] \([[:alnum:]_.]*\)\(@.*\)\?$/\1/p'
}

# Before Linux 6.11, arm64 has only the list that several architectures share.
_perfgate_syscall_header() {
	local header

	for header in /usr/include/{{"$HOSTTYPE"-linux-gnu/,}asm/unistd_64.h,asm-generic/unistd.h}; do
		[ ! -f "$header" ] || break
	done
	echo "$header"
}

# _perfgate_names HEAD: what can follow "HEAD:" in a span or a point.
_perfgate_names() {
	case $1 in
	jit) ;;
	syscall) sed -n 's/^#define __NR_\([a-z0-9_]*\)[[:space:]].*/\1/p' "$(_perfgate_syscall_header)" ;;
	kernel) awk '$2 ~ /^[tT]$/ && $3 !~ /^__pfx_/ { print $3 }' /proc/kallsyms ;;
	tracepoint) cat /sys/kernel/tracing/available_events ;;
	*) _perfgate_functions "$1" ;;
	esac 2>/dev/null
}

# _perfgate_span KIND...
_perfgate_span() {
	local head=${cur%%:*}

	case $cur in
	*:*) _perfgate_offer < <(_perfgate_names "$head" | head=$head awk '{ print ENVIRON["head"] ":" $0 }') ;;
	*/* | .*) _filedir && compopt -o nospace ;;
	*) _perfgate_words "$@" && compopt -o nospace ;;
	esac
}

# _perfgate_value OPTION
_perfgate_value() {
	case $1:${takes[$1]-} in
	--sampling:*) _perfgate_words per-task per-cpu ;;
	--engine:*) _perfgate_words patch module bpf ;;
	--call-graph:*) _perfgate_words fp dwarf lbr ;;
	--by:*) _perfgate_words label ;;
	--top:*) _perfgate_words all ;;
	--app:* | *:FILE | *:'<file>') _filedir ;;
	*:VALUE | *:CONDITION) _perfgate_words arg{0..5} retval ;;
	*:USER) _perfgate_offer < <(compgen -u) ;;
	*:OBJECT) _filedir o ;;
	*:FUNC) _perfgate_span jit: kernel: syscall: ;;
	*:SPAN) _perfgate_span kernel: syscall: ;;
	*:POINT) _perfgate_span kernel: syscall: tracepoint: usdt: ;;
	*:'<pid>' | *:'<tid>') _pids ;;
	*:'<event>' | *:EVENT) _perfgate_offer < <(perf list --raw-dump hw sw 2>/dev/null | tr -s ' ' '\n') ;;
	*:[a-z]*'|'*) _perfgate_offer < <(tr '|' '\n' <<<"${takes[$1]}") ;;
	esac
	__ltrim_colon_completions "$cur"
}

# _perfgate_pending WORD: prints the option whose value is the next word, as -p in "-gp".
_perfgate_pending() {
	local i

	if [[ $1 == --* ]]; then
		[ -z "${takes[$1]-}" ] || printf %s "$1"
		return
	fi
	for ((i = 1; i < ${#1}; i++)); do
		[ -n "${takes[-${1:i:1}]-}" ] || continue
		[ $((i + 1)) -lt ${#1} ] || printf %s "-${1:i:1}"
		return
	done
}

# _perfgate_command INDEX: completes the command that starts at that word of ours.
_perfgate_command() {
	local before offset=0

	# Readline's words are ours, split further at ":" and "=".
	printf -v before %s "${words[@]:0:$1}"
	while [[ -n $before && $offset -lt $COMP_CWORD ]]; do
		before=${before:${#COMP_WORDS[offset]}}
		offset=$((offset + 1))
	done
	_command_offset "$offset"
}

_perfgate_arguments() {
	local i pending='' operands=0

	for ((i = 2; i < cword; i++)); do
		if [ -n "$pending" ]; then
			pending=''
		elif [ "${words[i]}" = -- ]; then
			case $subcommand in
			record) _perfgate_command $((i + 1)) ;;
			fold | diff | report) _filedir ;;
			*) continue ;;
			esac
			return
		elif [[ ${words[i]} == -?* ]]; then
			pending=$(_perfgate_pending "${words[i]}")
		elif [ "$subcommand" = record ]; then
			_perfgate_command "$i"
			return
		else
			operands=$((operands + 1))
		fi
	done
	if [ -n "$pending" ]; then
		_perfgate_value "$pending"
		return
	fi
	case $cur:$subcommand:$operands in
	--*=*) pending=${cur%%=*} cur=${cur#*=} && _perfgate_value "$pending" ;;
	-*) _perfgate_words "${!takes[@]}" ;;
	*:record:0) _perfgate_command "$cword" ;;
	*:attach:0) _pids ;;
	*:diff:[01]) _filedir ;;
	*:on:0 | *:off:0 | *:status:0 | *:reset:0) _perfgate_offer < <(_perfgate_gates) ;;
	*) _perfgate_words "${!takes[@]}" ;;
	esac
}

_perfgate() {
	# shellcheck disable=SC2034 # _init_completion sets prev
	local cur prev words cword tool subcommand subcommands
	local -A takes=([--help]='')

	_init_completion -n := || return
	tool=${words[0]} subcommand=${words[1]}
	__expand_tilde_by_ref tool
	subcommands=$("$tool" --help 2>/dev/null | awk '/^  [a-z]/ && $1 != "perfgate" { print $1 }')
	if [ "$cword" -eq 1 ]; then
		[[ $cur != -* ]] || subcommands=$'--help\n--version'
		_perfgate_offer <<<"$subcommands"
		return
	fi
	grep -qxF -- "$subcommand" <<<"$subcommands" || return
	[ "$subcommand" != record ] || _perfgate_learn < <(perf record -h 2>&1)
	_perfgate_learn < <("$tool" "$subcommand" --help)
	_perfgate_arguments
}

complete -F _perfgate perfgate
