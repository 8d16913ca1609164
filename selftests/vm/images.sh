# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Kernels and initial file systems for the guest, made once and cached.
# Needs kernel/lib.sh. Run each function in a subshell: it may take a lock.
# shellcheck disable=SC2154

need() { command -v "$1" >/dev/null || die "no $1; install the package $2, or run 'make deps-test'"; }

# newest REGEX: of the packages with such a name.
newest() { apt-cache search --names-only "^$1\$" | cut -d' ' -f1 | sort -V | tail -n 1; }

# debian_packages VERSION: the newest generic image, with its modules; the cloud ones have no 9p.
debian_packages() {
	local release="${1/./\\.}\.[0-9]+(-[0-9]+|\+deb[0-9]+)-$debian_arch" image

	if [ "$1" = "$mainline" ]; then
		image=$(newest "linux-binary-unsigned-$release")
		echo "$image" "${image/binary-unsigned/modules}" "${image/binary-unsigned/base}"
	else
		newest "linux-image-$release"
	fi
}

# How the guest's board reaches its shares.
virtio_bus() { if [ "$arch" = x86 ]; then echo pci; else echo mmio; fi; }

# use_suite_of VERSION DIR: have apt see the suite with that kernel, unless it is this machine's own.
use_suite_of() {
	if [ "$1" = "$mainline" ]; then
		use_backports "$2"
	elif [ "$arch" = arm64 ]; then
		use_suite trixie "$2"
	fi
}

# pick_modules ROOT DIR: what mounting 9p takes, named in the order of loading.
pick_modules() {
	local release n=10 file

	release=$(ls "$1/lib/modules")
	depmod -b "$1" "$release" 2>/dev/null
	mkdir "$2"
	modprobe -C /dev/null -d "$1" -S "$release" -a --show-depends "virtio_$(virtio_bus)" 9pnet_virtio 9p |
		sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++' |
		while read -r file; do
			xz -dcf "$file" >"$2/$n.ko"
			n=$((n + 1))
		done
}

# debian_kernel VERSION: print a directory with the image and modules/.
debian_kernel() {
	local dir=$cache/debian-$1$arch_suffix packages package PATH=$PATH:/usr/sbin:/sbin

	lock "${dir##*/}"
	if [ ! -d "$dir" ]; then
		need depmod kmod
		rm -rf "$dir.part"
		mkdir -p "$dir.part"/{root,apt}
		use_suite_of "$1" "$dir.part/apt"
		read -ra packages <<<"$(debian_packages "$1")"
		[ ${#packages[@]} -gt 0 ] || die "apt knows no Linux $1 image for $arch; run 'apt-get update' on Debian 12"
		say "downloading ${packages[*]} into $dir"
		download "$dir.part/apt" "${packages[@]}"
		for package in "$dir.part"/apt/*.deb; do
			dpkg-deb --fsys-tarfile "$package" | tar -x -C "$dir.part/root" \
				--exclude='*/kernel/sound' --exclude='*/kernel/drivers/[!v]*'
		done
		[ -e "$dir.part/root/lib" ] || ln -s usr/lib "$dir.part/root/lib"
		pick_modules "$dir.part/root" "$dir.part/modules"
		mv "$(find "$dir.part/root" -type f -name 'vmlinuz*')" "$dir.part/${boot_image##*/}"
		rm -r "$dir.part"/{root,apt}
		mv "$dir.part" "$dir"
	fi
	echo "$dir"
}

# release_of IMAGE: a bzImage's header points at its version string. An Image is not compressed.
release_of() {
	local offset

	if [ "$arch" = arm64 ]; then
		grep -aom1 'Linux version [^ ]*' "$1" | cut -d' ' -f3
		return
	fi
	offset=$(od -An -tu2 -j $((0x20e)) -N 2 "$1")
	dd if="$1" bs=1 skip=$((offset + 0x200)) count=64 status=none | cut -d' ' -f1
}

# kbuild_package VERSION RELEASE: Kbuild's tools for that kernel, which run on this machine.
kbuild_package() {
	if [ "$arch" = x86 ]; then
		apt-cache depends "linux-headers-$2"
	else
		newest "linux-kbuild-${1/./\\.}\..*"
	fi | grep -o 'linux-kbuild-.*'
}

# adapt_headers DIR RELEASE: Debian 13's headers want its compiler, and tools that run on arm64.
# This gives them this machine's.
adapt_headers() {
	local headers=$1/usr/src/linux-headers-$2 tools link

	tools=$(echo "$1"/usr/lib/linux-kbuild-*)
	for link in "$1"/usr/src/linux-headers-*/{scripts,tools}; do
		ln -sfnr "$tools/${link##*/}" "$link"
	done
	printf '%s\n' "override ARCH = $arch" "override KERNELRELEASE = $2" \
		"CROSS_COMPILE = $cross_compile" >"$headers/.kernelvariables"
	sed -i /^CONFIG_CC_HAS_MIN_FUNCTION_ALIGNMENT=/d "$headers/include/config/auto.conf"
	# Without this, Kbuild adds no BTF to a module, for which our pahole is too old.
	rm -f "$headers/vmlinux"
}

# debian_headers VERSION: print the directory that modules for debian_kernel's image build against.
debian_headers() {
	local image release dir kbuild package

	image=$(debian_kernel "$1")/${boot_image##*/}
	release=$(release_of "$image")
	dir=$cache/headers-$release
	lock "headers-$1$arch_suffix"
	if [ ! -d "$dir" ]; then
		kbuild=$(kbuild_package "$1" "$release") ||
			die "apt has no headers for $release; remove ${image%/*} to get a newer kernel"
		say "downloading linux-headers-$release into $dir"
		rm -rf "$dir.part"
		mkdir -p "$dir.part"
		download "$dir.part" "$kbuild"
		use_suite_of "$1" "$dir.part/apt"
		download "$dir.part" "linux-headers-${release%-"$debian_arch"}"-{"$debian_arch",common}
		for package in "$dir.part"/*.deb; do dpkg-deb -x "$package" "$dir.part"; done
		sed -i "s| /usr/src/| $dir/usr/src/|" "$dir.part/usr/src/linux-headers-$release/Makefile"
		[ "$arch" = x86 ] || adapt_headers "$dir.part" "$release"
		rm -rf "$dir.part"/{apt,log,*.deb}
		mv "$dir.part" "$dir"
	fi
	echo "$dir/usr/src/linux-headers-$release"
}

# build_dir KERNEL: print what a module for that kernel of selftests/vm/run builds against.
build_dir() {
	local dir=${1%/"$boot_image"}

	case $1 in
	patched) "$top/kernel/build" --arch "$arch" ;;
	debian-6.1 | debian-6.12) debian_headers "${1#debian-}" ;;
	"debian-$mainline") die "modules for $1 need Debian 13's tools; use 'kernel/build --mainline'" ;;
	*)
		[ -f "$dir/Module.symvers" ] || die "'$1' is not in a kernel's build directory"
		realpath "$dir"
		;;
	esac
}

# perfgate_module BUILD-DIR: print the name of a perfgate.ko for that kernel.
perfgate_module() {
	local sources=("$top"/{Kbuild,kernel/include/perfgate_abi.h} "$top"/kernel/module/{*.*,arch/*/*})
	local file log

	file=$cache/perfgate-$(digest "${sources[@]}" "$1"/{.config,Module.symvers} \
		"$1"/include/generated/uts*.h).ko
	lock "${file##*/}"
	if [ ! -f "$file" ]; then
		say "building perfgate.ko against $1"
		rm -rf "$file.part"
		log=$(MAKEFLAGS='' make -s -C "$top" O="$file.part" KDIR="$1" KFLAGS="-s -j$(nproc)" module 2>&1) ||
			die "perfgate.ko did not build:" $'\n'"$log"
		mv "$file.part/module/perfgate.ko" "$file"
		rm -r "$file.part"
	fi
	echo "$file"
}

# initramfs BUSYBOX [MODULE...]: print the name of an archive with our init.
initramfs() {
	local init=$top/selftests/vm/init busybox=$1 file stage

	shift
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
		(cd "$stage" && find . | cpio -o -H newc -R 0:0 2>/dev/null) >"$file.part"
		rm -r "$stage"
		mv "$file.part" "$file"
	fi
	echo "$file"
}
