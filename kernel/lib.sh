# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Shared by the scripts that unpack, build and boot kernels.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${PERFGATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfgate}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 125; }

# digest FILE...: a short name for what the files hold.
digest() { cat "$@" | sha256sum | cut -c1-16; }

# lock NAME: held until the script ends, so that two runs never share a tree.
lock() {
	local fd

	mkdir -p "$cache"
	exec {fd}>"$cache/$1.lock"
	flock "$fd"
}

source_tarball() {
	local tarball=/usr/src/linux-source-6.12.tar.xz

	[ -f "$tarball" ] || die "no $tarball; install it with 'make deps-test'"
	echo "$tarball"
}

# source_id TARBALL: changes with the package, without reading 150 MB.
source_id() { stat -Lc '%s %Y' "$1" | digest -; }

# unpack TARBALL DIR [MEMBER...]: DIR appears whole or not at all.
unpack() {
	local tarball=$1 dir=$2

	shift 2
	rm -rf "$dir.part"
	mkdir -p "$dir.part"
	tar -xf "$tarball" -I 'xz -T0' -C "$dir.part" --strip-components=1 \
		--wildcards "${@/#/*/}"
	mv "$dir.part" "$dir"
}

# The patches in order, less the cover letter.
series_patches() { printf '%s\n' "$top"/kernel/patches/[0-9]*.patch | grep -v /0000-; }

# apply_series DIR: all patches or none, to the files alone.
# One line of context lets the same series fit later kernels.
apply_series() {
	series_patches | xargs -d '\n' cat |
		GIT_DIR=/nonexistent git -C "$1" apply -C1 --whitespace=nowarn
}
