# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What was installed and packaged does its job, with the clone gone.
# shellcheck source=selftests/install/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# build_against PREFIX NAME: the examples by the manual's command, and a program with perfgate.h.
build_against() {
	mkdir "$work/$2"
	cd "$work/$2" || return
	make -f "$1/share/doc/perfgate/examples/Makefile"
	expect_lines "what was built" "$(ls)" \
		"$(find "$top"/{bpf,user}/examples -name '*.c' -printf '%P\n' | sed 's/\.bpf\.c$/.bpf.o/; s/\.c$//')"
	cc -O1 -g -fno-inline -fno-omit-frame-pointer -Wall -Werror -I"$1/include" \
		"$top/selftests/targets/installed.c" -o calls
}

# main_job PREFIX NAME
main_job() {
	local calls=$work/$2/calls faults=(-e page-faults -c 1 -B -N)

	use "$1"
	export HOME=$PWD
	engine=bpf
	trap 'cat err >&2' EXIT

	record "${faults[@]}" --in request -- "$calls"
	expect_windows 3
	samples ip,sym
	expect "samples inside and outside" "$(grep -cw inside samples) $(grep -cw outside samples)" "30 0"

	record "${faults[@]}" --in request --windows -- "$calls"
	expect "windows listed" "$(perfgate windows --json | jq '.windows | length')" 3
	expect "folded samples" "$(perfgate fold | awk '/;inside / { n += $NF } END { print n }')" 30
	perfgate report
	expect_text perf.data.html '<script.*inside'

	record "${faults[@]}" --app -- "$calls"
	expect_windows 1
	samples ip,sym
	expect "samples inside and outside" "$(grep -cw inside samples) $(grep -cw outside samples)" "10 0"

	record -B -N --bpf "$work/$2/write.bpf.o" -- dd if=/dev/zero of=/dev/null count=300 status=none
	expect_windows 300
}

schedule anyone installed_examples_and_headers_build
installed_examples_and_headers_build() { build_against "$prefix" installed; }

schedule root the_installed_tool_records_and_reads
the_installed_tool_records_and_reads() { main_job "$prefix" installed; }

schedule anyone packaged_examples_and_headers_build
packaged_examples_and_headers_build() { build_against "$unpacked/usr" packaged; }

schedule root the_packaged_tool_records_and_reads
the_packaged_tool_records_and_reads() { main_job "$unpacked/usr" packaged; }

# doctor probes perfgate itself, which the package strips.
schedule root the_packaged_doctor_finds_the_same
the_packaged_doctor_finds_the_same() {
	local available='[paths(. == true) | join(".")] | .[]'

	"$unpacked/usr/bin/perfgate" doctor --json | jq -r "$available" >packaged
	expect_text packaged 'triggers\.function\.available'
	expect_lines "what is available" "$(<packaged)" \
		"$("$prefix/bin/perfgate" doctor --json | jq -r "$available")"
}

schedule anyone lintian_has_no_error_or_warning
lintian_has_no_error_or_warning() { lintian --fail-on error,warning "$packages"/*.deb; }

schedule anyone the_dkms_source_builds_for_debian_6_12
the_dkms_source_builds_for_debian_6_12() {
	local kdir version

	kdir=$("$top/selftests/vm/build-dir" debian-6.12)
	version=$(dpkg-deb -f "$packages"/perfgate-dkms_*.deb Version)
	expect "the tool's version" "$("$unpacked/usr/bin/perfgate" --version)" "perfgate $version"
	cp -r "$unpacked/usr/src/perfgate-$version" source
	grep -qx "PACKAGE_VERSION=$version" source/dkms.conf
	dpkg-deb -I "$packages"/perfgate-dkms_*.deb postinst >script
	expect_text script "DKMS_NAME=perfgate.*DKMS_VERSION=$version"
	env -i PATH="$PATH" make -s -j"$(nproc)" -C "$kdir" M="$PWD/source"
	grep -qa 'vermagic=6\.12\.' source/perfgate.ko
}

schedule anyone dkms_passes_over_old_kernels
dkms_passes_over_old_kernels() {
	local release chosen=() BUILD_EXCLUSIVE_KERNEL

	# shellcheck disable=SC1090 # DKMS sources it too
	. "$unpacked"/usr/src/perfgate-*/dkms.conf
	for release in 4.19.0 5.16.1 6.0.19 6.1.0-9-amd64 6.10.2 7.0.0 10.0.1; do
		[[ ! $release =~ $BUILD_EXCLUSIVE_KERNEL ]] || chosen+=("$release")
	done
	expect "kernels built for" "${chosen[*]}" "6.1.0-9-amd64 6.10.2 7.0.0 10.0.1"
}
