# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the tests use these variables
# What the install tests share. They are written as the end-to-end tests, for "anyone" or "root".
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=selftests/e2e/lib.sh
. "$top/selftests/e2e/lib.sh"

# From the runner: the directory that outlives each test.
work=${work-}
clone="$work/my clone"
prefix="$work/my prefix"
packages=$work/packages
unpacked=$work/unpacked

# A guest's /tmp is the host's: it has no fifos, and perf refuses a file of another owner.
[ -z "${PERFGATE_GUEST-}" ] || cd "$(mktemp -d -p /dev/shm)" || exit

# use PREFIX: its perfgate, and no other.
use() {
	[[ -x $1/bin/perfgate && ! -e $clone ]] || fail "$1 has no perfgate, or the clone is still there"
	PATH=$1/bin:$PATH
}

# expect_lines WHAT ACTUAL WANTED: the same lines, in any order.
expect_lines() {
	[ -n "$3" ] || fail "$1: nothing to compare with"
	diff <(sort -u <<<"$3") <(sort -u <<<"$2") >&2 || fail "$1: '<' is missing, '>' is extra"
}

subcommands() { perfgate --help | sed -n '/^  record /,/^  --help/s/^  \([a-z]\+\) .*/\1/p'; }

# options_of SUBCOMMAND: those in its help.
options_of() { perfgate "$1" --help | { grep -oE '^ +(-[a-z] +)?--[a-z-]+' || true; } | xargs -r -n 1 printf '%s\n'; }
