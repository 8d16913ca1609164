# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# make install, uninstall and deb, in a clone that the last test deletes.
# shellcheck source=selftests/install/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

in_clone() { make -s -C "$clone" "$@"; }
files_in() { find "$1" ! -type d -printf '%m %P\n'; }

# With their modes.
wanted_files() {
	echo 755 bin/perfgate
	printf '644 %s\n' include/perfgate{.h,.bpf.h,_abi.h} share/man/man1/perfgate.1 \
		share/bash-completion/completions/perfgate share/doc/perfgate/{README.md,examples/Makefile}
	find "$top"/{bpf,user}/examples -name '*.c' -printf '644 share/doc/perfgate/examples/%P\n'
	find "$top/docs" -type f ! -name perfgate.1 ! -name '.*' -printf '644 share/doc/perfgate/docs/%P\n'
}

# round_trip DIRECTORY VARIABLE...: the files go to that directory of "root", and then away again.
round_trip() {
	mkdir -p "root/$1/include"
	install -m 644 /dev/null "root/$1/include/other.h"
	(umask 077 && in_clone install "${@:2}" >/dev/null)
	expect_lines "installed files" "$(files_in root)" \
		"$({ wanted_files && echo 644 include/other.h; } | sed "s| | $1/|")"
	expect "directories that others cannot enter" "$(find "root/$1" -type d ! -perm -555)" ''
	in_clone uninstall "${@:2}"
	expect "the files left" "$(files_in root)" "644 $1/include/other.h"
	expect "the directories left" "$(find root -name '*perfgate*')" ''
	in_clone uninstall "${@:2}"
	expect "changes to the clone" "$(git -C "$clone" status --porcelain)" ''
}

# From a snapshot, so that uncommitted changes are tested too.
schedule anyone a_clone_builds
a_clone_builds() {
	git init -q origin
	(cd "$top" && git ls-files -z --cached --others --exclude-standard |
		tar -c --null --ignore-failed-read -T -) | tar -x -C origin
	git -C origin add -A
	git -C origin -c user.name=test -c user.email=test@test.invalid -c commit.gpgsign=false \
		commit -q -m snapshot
	git clone -q "file://$PWD/origin" "$clone"
	rm -rf origin
	in_clone -j"$(nproc)" install PREFIX="$prefix"
	expect_lines "installed files" "$(files_in "$prefix")" "$(wanted_files)"
}

schedule anyone prefix_alone
prefix_alone() { round_trip opt PREFIX="$PWD/root/opt"; }

schedule anyone destdir_alone
destdir_alone() { round_trip usr/local DESTDIR="$PWD/root"; }

schedule anyone both_with_spaces_and_quotes
both_with_spaces_and_quotes() {
	round_trip "the stage/it's \"here\"" DESTDIR="$PWD/root/the stage" PREFIX="/it's \"here\""
}

schedule anyone a_relative_prefix_is_refused
a_relative_prefix_is_refused() {
	local target

	for target in install uninstall; do
		! in_clone "$target" PREFIX=\~/.local 2>err || fail "make $target went ahead"
		expect_text err "is not an absolute path"
	done
	[ ! -e "$clone/~" ] || fail "it made a directory named ~"
}

schedule anyone make_deb_takes_uncommitted_changes
make_deb_takes_uncommitted_changes() {
	local package

	echo "Not committed." >>"$clone/README.md"
	in_clone deb
	mkdir "$packages"
	cp "$clone"/build/*.deb "$packages"
	expect "the packages" "$(for package in "$packages"/*; do dpkg-deb -f "$package" Package; done | xargs)" \
		"perfgate-dkms perfgate"
	for package in "$packages"/*; do dpkg -x "$package" "$unpacked"; done
	cmp "$clone/README.md" "$unpacked/usr/share/doc/perfgate/README.md"
	expect_lines "the package's files" \
		"$(files_in "$unpacked/usr" | grep -vE ' src/|/(copyright|changelog.gz)$' | sed 's/\.1\.gz$/.1/')" \
		"$(wanted_files)"
	dpkg-deb -f "$packages"/perfgate_*.deb Depends >depends
	expect_text depends 'linux-perf.*libbpf'
	expect "changes to the clone" "$(git -C "$clone" status --porcelain)" ' M README.md'
}

schedule anyone make_deb_built_for_arm64_too
make_deb_built_for_arm64_too() {
	local package=("$clone"/build/arm64/perfgate_*_arm64.deb)

	dpkg-deb -f "${package[@]}" Depends >depends
	expect_text depends 'linux-perf.*libbpf1.*libc6'
	dpkg -x "${package[@]}" .
	readelf -h usr/bin/perfgate >header
	expect_text header AArch64
}

schedule anyone no_installed_file_names_the_clone
no_installed_file_names_the_clone() {
	rm -rf "$clone"
	expect "packaged files that name it" "$(grep -rlF "$clone" "$unpacked" 2>&1)" ''
	# The unstripped tool has it in its DWARF.
	strip -g -o stripped "$prefix/bin/perfgate"
	expect "installed files that name it" \
		"$(grep -rlF "$clone" stripped "$prefix"/{include,share} 2>&1)" ''
}
