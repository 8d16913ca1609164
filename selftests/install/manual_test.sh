# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The man page is well formed, and agrees with --help.
# shellcheck source=selftests/install/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

page=$prefix/share/man/man1/perfgate.1

# tags HEADING-REGEX: the line after each .TP under the headings that match, less its escapes.
tags() {
	awk -v heading="$1" '/^\.S[HS] / { wanted = $0 ~ heading } wanted && tag; { tag = /^\.TP/ }' "$page" |
		sed 's/\\f.//g; s/\\-/-/g; s/^\.[A-Z]* //'
}

documented_options() { tags "^.SS Options of( .*)? $1(,| |\$)" | grep -oE -- '--?[a-z][a-z-]*'; }

schedule anyone it_formats_without_a_warning
it_formats_without_a_warning() {
	local dir

	mandoc -T lint -W style "$page"
	for dir in "$prefix" "$unpacked/usr"; do
		LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -M "$dir/share/man" perfgate >out 2>err
		expect "man's warnings" "$(<err)" ''
		expect_text out 'perfgate record \['
	done
}

schedule anyone it_has_the_subcommands_of_the_help
it_has_the_subcommands_of_the_help() {
	use "$prefix"
	expect_lines "the synopsis" "$(sed -n 's/^\\fBperfgate \([a-z]\+\)\\fR.*/\1/p' "$page")" "$(subcommands)"
	expect_lines "the descriptions" "$(tags '^.SH SUBCOMMANDS')" "$(subcommands)"
}

schedule anyone it_has_the_options_of_the_help
it_has_the_options_of_the_help() {
	local name

	use "$prefix"
	expect_lines "perfgate's own" "$(documented_options perfgate)" \
		"$(perfgate --help | grep '^  --' | grep -oE -- '--[a-z-]+')"
	for name in $(subcommands); do
		documented_options "$name" | sed "s/^/$name /" >>documented || true
		options_of "$name" | sed "s/^/$name /" >>offered
	done
	expect_text offered 'record --in.*attach --in.*list --json'
	expect_lines "the subcommands'" "$(<documented)" "$(<offered)"
}
