# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Kernels and initial file systems for the guest, made once and cached.
# Needs kernel/lib.sh. Run each function in a subshell: it may take a lock.
# shellcheck disable=SC2154

need() { command -v "$1" >/dev/null || die "no $1; install the package $2, or run 'make deps-test'"; }

# debian_package VERSION: the newest generic image; the cloud ones have no 9p.
debian_package() {
	apt-cache search --names-only "^linux-image-${1/./\\.}\.[0-9]+(-[0-9]+|\+deb[0-9]+)-amd64\$" |
		cut -d' ' -f1 | sort -V | tail -n 1
}

# pick_modules ROOT DIR: what mounting 9p takes, named in the order of loading.
pick_modules() {
	local release n=10 file

	release=$(ls "$1/lib/modules")
	depmod -b "$1" "$release" 2>/dev/null
	mkdir "$2"
	modprobe -C /dev/null -d "$1" -S "$release" -a --show-depends virtio_pci 9pnet_virtio 9p |
		sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++' |
		while read -r file; do
			xz -dcf "$file" >"$2/$n.ko"
			n=$((n + 1))
		done
}

# debian_kernel VERSION: print a directory with bzImage and modules/.
debian_kernel() {
	local dir=$cache/debian-$1 package PATH=$PATH:/usr/sbin:/sbin

	lock "debian-$1"
	if [ ! -d "$dir" ]; then
		need depmod kmod
		package=$(debian_package "$1")
		[ -n "$package" ] || die "apt knows no Linux $1 image; run 'apt-get update' on Debian 12"
		say "downloading $package into $dir"
		rm -rf "$dir.part"
		mkdir -p "$dir.part/root"
		(cd "$dir.part" && apt-get download "$package" >log 2>&1) ||
			die "cannot download $package; try 'apt-get update':" "$(cat "$dir.part/log")"
		dpkg-deb --fsys-tarfile "$dir.part"/*.deb |
			tar -x -C "$dir.part/root" --wildcards './boot/vmlinuz-*' '*/modules.builtin' \
				'*/kernel/drivers/virtio' '*/kernel/net/9p' '*/kernel/fs'
		[ -e "$dir.part/root/lib" ] || ln -s usr/lib "$dir.part/root/lib"
		pick_modules "$dir.part/root" "$dir.part/modules"
		mv "$dir.part"/root/boot/vmlinuz-* "$dir.part/bzImage"
		rm -r "$dir.part"/{root,log,*.deb}
		mv "$dir.part" "$dir"
	fi
	echo "$dir"
}

# initramfs [MODULE...]: print the name of an archive with our init.
initramfs() {
	local init=$top/selftests/vm/init busybox=/bin/busybox file stage

	[ -x "$busybox" ] || die "no $busybox; install the package busybox-static, or run 'make deps-test'"
	file=$cache/initramfs-$(digest "$init" "$busybox" "$@").cpio
	lock initramfs
	if [ ! -f "$file" ]; then
		! ldd "$busybox" >/dev/null 2>&1 ||
			die "$busybox is linked dynamically; install the package busybox-static"
		stage=$cache/initramfs.part
		rm -rf "$stage"
		install -D "$busybox" "$stage/bin/busybox"
		install "$init" "$stage/init"
		[ $# -eq 0 ] || install -D -t "$stage/modules" "$@"
		(cd "$stage" && find . | "$busybox" cpio -o -H newc -R 0:0 2>/dev/null) >"$file.part"
		rm -r "$stage"
		mv "$file.part" "$file"
	fi
	echo "$file"
}
