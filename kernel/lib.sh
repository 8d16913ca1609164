# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Shared by the scripts that unpack, build and boot kernels.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${PERFGATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfgate}
mainline=7.3
# Debian's packages of what perfgate links on every architecture.
# shellcheck disable=SC2034 # for the scripts
library_packages=(libbpf-dev libelf-dev libdw-dev libjansson-dev libunistring-dev libzstd-dev liblzma-dev
	zlib1g-dev libiberty-dev)

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 125; }

# use_arch x86|arm64: the names that Debian, its compilers and Kbuild have for it.
# shellcheck disable=SC2034 # for the scripts
use_arch() {
	arch=$1
	case $arch in
	x86) debian_arch=amd64 machine=x86_64 boot_image=arch/x86/boot/bzImage arch_suffix='' ;;
	arm64) debian_arch=arm64 machine=aarch64 boot_image=arch/arm64/boot/Image arch_suffix=-arm64 ;;
	*) die "unknown architecture '$arch'; name x86 or arm64" ;;
	esac
	cross_compile=$machine-linux-gnu-
	[ "$machine" != "$HOSTTYPE" ] || cross_compile=''
}
use_arch x86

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

debian_mirror() {
	local mirror

	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Origin: Debian')
	[ -n "$mirror" ] || die "apt knows no Debian mirror; run 'apt-get update'"
	echo "${mirror%%$'\n'*}"
}

# use_suite SUITE DIR: from here on apt sees only that suite of Debian, for the architecture in use,
# with nothing installed. It keeps its state in DIR, so that the system's stays as it is.
use_suite() {
	local suite=$1 mirror

	shift
	mirror=$(debian_mirror) || exit
	mkdir -p "$1"/{lists,archives}/partial
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
		"$mirror $suite main" >"$1/sources.list"
	printf '%s "%s";\n' Dir::Etc::SourceList "$1/sources.list" Dir::Etc::SourceParts /nonexistent \
		Dir::State::Lists "$1/lists" Dir::State::Status /dev/null Dir::Cache "$1" \
		APT::Architecture "$debian_arch" APT::Architectures "$debian_arch" >"$1/apt.conf"
	export APT_CONFIG=$1/apt.conf
	apt-get update >"$1/log" 2>&1 || die "cannot read $suite:" "$(cat "$1/log")"
}

# shellcheck disable=SC1091 # the system's
own_suite() (. /etc/os-release && echo "${VERSION_CODENAME:-sid}")

use_backports() { use_suite trixie-backports "$1"; }

# download DIR PACKAGE...: the files alone; nothing is installed.
download() {
	(cd "$1" && apt-get download "${@:2}" >log 2>&1) ||
		die "cannot download ${*:2}; try 'apt-get update':" "$(cat "$1/log")"
}

# extract_suite SUITE DIR PACKAGE...: unpack the packages and what they depend on into DIR, and run
# none of their scripts. The files stay in DIR/apt/archives. It redirects apt.
extract_suite() {
	local dir=$2 package

	use_suite "$1" "$dir/apt"
	apt-get -y -o Debug::NoLocking=true --download-only --no-install-recommends install "${@:3}" \
		>"$dir/apt/log" 2>&1 || die "cannot download from $1:" "$(tail -n 20 "$dir/apt/log")"
	mkdir -p "$dir"/usr/{bin,sbin,lib}
	ln -s usr/{bin,sbin,lib} "$dir"
	for package in "$dir"/apt/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -x -C "$dir" --keep-directory-symlink \
			--no-same-owner --exclude=./usr/share/{doc,info,locale,man} ||
			die "cannot unpack $package"
	done
}

# make_links_relative DIR: a package's link to /lib would lead to this machine's.
make_links_relative() {
	local link

	find "$1" -type l -lname '/*' | while read -r link; do
		ln -sfr "$1$(readlink "$link")" "$link"
	done
}

# Run it in a subshell: it takes a lock, and redirects apt.
mainline_tarball() {
	local name=linux-source-$mainline dir=$cache/mainline-$mainline

	lock mainline
	if [ ! -f "$dir/$name.tar.xz" ]; then
		say "downloading $name from trixie-backports into $dir"
		rm -rf "$dir"
		use_backports "$dir/apt"
		download "$dir/apt" "$name"
		dpkg-deb --fsys-tarfile "$dir"/apt/*.deb |
			tar -xO "./usr/src/$name.tar.xz" >"$dir/apt/tarball" || die "$name has no tarball"
		mv "$dir/apt/tarball" "$dir/$name.tar.xz"
		rm -r "$dir/apt"
	fi
	echo "$dir/$name.tar.xz"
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
		--wildcards --no-wildcards-match-slash "${@/#/*/}"
	mv "$dir.part" "$dir"
}

# series_patches [$mainline]: the patches for 6.12 or for that, in order, less the cover letter.
# shellcheck disable=SC2120 # most callers want 6.12
series_patches() { printf '%s\n' "$top/kernel/patches${1:+/$1}"/[0-9]*.patch | grep -v /0000-; }

# apply_patches DIR PATCH...: all or none, to the files alone.
# One line of context lets a series fit the kernels near its own.
apply_patches() {
	cat "${@:2}" | GIT_DIR=/nonexistent git -C "$1" apply -q -C1 --whitespace=nowarn
}

# patched_files PATCH...
patched_files() { sed -n 's|^diff --git a/\([^ ]*\) .*|\1|p' /dev/null "$@" | sort -u; }

# checkpatch_excuses PATCH: what checkpatch.pl would say of it in error.
checkpatch_excuses() {
	# It asks of any new file whether MAINTAINERS needs an entry; perf's patterns cover ours.
	printf FILE_PATH_CHANGES
	# It knows that UAPI headers have no BIT(), but not that their copies have none.
	! grep -q '^+++ b/tools/include/uapi/' "$1" || printf ,BIT_MACRO
	# 6.12's perf test takes a script's second line for its name.
	! grep -q '^+++ b/tools/perf/tests/shell/' "$1" || printf ,SPDX_LICENSE_TAG
}

# Of the paths on stdin, those that a kernel's build may read.
build_inputs() { grep -vE '^(Documentation/|tools/(testing|perf)/|MAINTAINERS$)' || true; }

# sync_patches WORK [PATCH...]: leave WORK/src with just these patches, and print what changed.
# It rewrites only the files that differ, so that make rebuilds only those.
sync_patches() {
	local work=$1 src=$1/src stage=$1/stage file

	shift
	mkdir -p "$work/pristine"
	touch "$work/touched"
	patched_files "$@" | comm -23 - <(sort "$work/touched") |
		while read -r file; do
			[ ! -e "$src/$file" ] ||
				install -D "$src/$file" "$work/pristine/$file"
			echo "$file" >>"$work/touched"
		done
	rm -rf "$stage"
	cp -r "$work/pristine" "$stage"
	find "$stage" -type f -exec chmod 644 {} +
	[ $# -eq 0 ] || apply_patches "$stage" "$@" || die "the patches do not fit $src"
	while read -r file; do
		if [ ! -e "$stage/$file" ]; then
			[ ! -e "$src/$file" ] || { rm "$src/$file" && echo "$file"; }
		elif ! cmp -s "$stage/$file" "$src/$file"; then
			install -D -m "$(stat -c %a "$stage/$file")" "$stage/$file" "$src/$file"
			echo "$file"
		fi
	done <"$work/touched"
}

# gate_members VMLINUX: the gate's pointer in struct perf_event, and its neighbours.
gate_members() { pahole -F btf -C perf_event "$1" | grep -E ' (overflow_handler|sample_gate|prog);'; }

# Reads gate_members, and prints nothing if an overflow reads the pointer's cache line anyway.
# Between two members that one line can hold, the pointer shares a line with at least one of them.
layout_findings() {
	awk '{ at[$(NF - 4)] = $(NF - 2) }
	END {
		first = at["overflow_handler;"]; gate = at["sample_gate;"]; last = at["prog;"]
		if (!(first && first < gate && gate < last && last + 8 - first <= 64))
			print "it is not close between overflow_handler and prog"
	}'
}

# Which of debian, ubuntu, fedora and arch this is, or is closest to; nothing if none.
distribution() {
	local name

	# shellcheck disable=SC1091 # the system's
	for name in $(. /etc/os-release 2>/dev/null && echo "${ID-} ${ID_LIKE-}"); do
		case $name in debian | ubuntu | fedora | arch) echo "$name" && return ;; esac
	done
}

# is_installed DISTRIBUTION PACKAGE
is_installed() {
	case $1 in
	fedora) rpm -q --whatprovides "$2" ;;
	arch) pacman -T "$2" ;;
	*) [[ $(dpkg-query -W -f ' ${db:Status-Status}' "$2") == *' installed'* ]] ;;
	esac &>/dev/null
}

# install_missing PACKAGE...: by this distribution's names.
install_missing() {
	local package missing=() system manager install prefix=()

	system=$(distribution)
	case $system in
	debian | ubuntu)
		prefix=(env DEBIAN_FRONTEND=noninteractive)
		manager=(apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
		install=(install -y --no-install-recommends)
		;;
	fedora) manager=(dnf) install=(install -y) ;;
	arch) manager=(pacman) install=(-S --needed --noconfirm) ;;
	*) say "unknown distribution; going on as if it had the equivalents of: $*" && return ;;
	esac
	for package; do is_installed "$system" "$package" || missing+=("$package"); done
	[ ${#missing[@]} -gt 0 ] || return 0

	if [ "$EUID" -ne 0 ]; then
		command -v sudo >/dev/null ||
			die "there is no sudo; as root, run: ${manager[0]} ${install[0]} ${missing[*]}"
		prefix=(sudo "${prefix[@]}")
	fi
	say "installing with ${manager[0]}: ${missing[*]}"
	# One unreachable source fails the update, though it may have nothing that we need.
	[ "${manager[0]}" != apt-get ] || "${prefix[@]}" "${manager[@]}" update ||
		say "apt-get update failed; going on with the lists that there are"
	"${prefix[@]}" "${manager[@]}" "${install[@]}" "${missing[@]}" >/dev/null ||
		die "cannot install ${missing[*]}; update the system, and see docs/install.md for the releases that have them"
}
