# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The files of a guest that cannot run the host's programs: Debian 13, unpacked into the cache.
# Needs kernel/lib.sh and images.sh.
# shellcheck disable=SC2154

root_packages=(base-files base-passwd libc-bin bash dash coreutils diffutils findutils grep sed mawk
	tar gzip xz-utils util-linux bsdutils mount procps kmod debianutils busybox-static
	linux-perf bpftool sqlite3 strace jq binutils patchelf python3 redis-tools musl)

# What the packages' own scripts would have done, as far as the tests care.
configure_root() {
	local root=$1

	ln -s mawk "$root/usr/bin/awk"
	ln -s which.debianutils "$root/usr/bin/which"
	cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
	cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
	cp "$root/usr/share/libc-bin/nsswitch.conf" "$root/etc"
	echo '127.0.0.1 localhost' >"$root/etc/hosts"
	"qemu-$machine" "$root/usr/sbin/ldconfig" -r "$root"
	chmod 755 "$root"
}

# add_older_libraries ROOT SYSROOT: perfgate is linked against the host release's libraries, and
# Debian 13 has some of them only under a newer name.
add_older_libraries() {
	local folder=usr/lib/$machine-linux-gnu library

	for library in "$2/$folder"/lib*.so.?; do
		[ -e "$1/$folder/${library##*/}" ] || cp "$library" "$1/$folder"
	done
}

# Print the root's directory. Run it in a subshell: it takes a lock, and redirects apt.
debian_root() {
	local sysroot dir

	sysroot=$("$top/user/packaging/sysroot" "$arch")
	dir=$cache/guest-$arch-$(digest - <<<"${sysroot##*/} ${root_packages[*]}")
	lock "${dir##*/}"
	if [ ! -d "$dir" ]; then
		need "qemu-$machine" qemu-user
		say "downloading Debian 13 for $arch into $dir"
		rm -rf "$dir.part"
		extract_suite trixie "$dir.part" "${root_packages[@]}"
		add_older_libraries "$dir.part" "$sysroot"
		configure_root "$dir.part"
		rm -r "$dir.part/apt"
		mv "$dir.part" "$dir"
	fi
	echo "$dir"
}
