# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# --under: the forms that unwind data takes, and what happens when it is wrong.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# expect_walked PROGRAM FUNC: outer() holds two of the three faults in the PLT.
expect_walked() {
	record "${marks[@]}" --under "$2" -- "$1"
	expect_marks "b=3 c=4"
	expect "faults in the PLT" "$(grep -cw "$(<out)" samples)" 2
	expect "samples.undecided" "$(account samples undecided)" 0
	expect_no_warning
}

# overwrite FILE OFFSET BYTES
overwrite() { printf %b "$3" | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none; }

# section_offset FILE NAME
section_offset() { objdump -h "$1" | awk -v name="$2" '$2 == name { print "0x" $6 }'; }

# The header's e_shoff, e_shnum and e_shstrndx.
drop_section_headers() { overwrite "$1" 40 '\0\0\0\0\0\0\0\0' && overwrite "$1" 60 '\0\0\0\0'; }

address_of_outer() { nm "$bin/tables_plain" | awk '$3 == "outer" { print "0x" $1 }'; }

schedule tool any_linker
any_linker() {
	expect_walked tables_plain outer
	expect_walked tables_lld outer
	expect_walked tables_static outer
}

schedule tool habits_of_hand_written_assembly
habits_of_hand_written_assembly() { expect_walked tables_odd outer; }

schedule tool debug_frame_alone
debug_frame_alone() {
	expect_walked tables_debug_frame outer
	objcopy --only-keep-debug "$bin/tables_debug_frame" program.debug
	objcopy --strip-all --add-gnu-debuglink program.debug "$bin/tables_debug_frame" program
	expect_walked ./program outer
}

schedule tool no_unwind_data_is_undecided
no_unwind_data_is_undecided() {
	record "${marks[@]}" --under outer -- tables_none
	expect_marks ""
	expect_that "undecided.no_unwind_data" "$(account undecided no_unwind_data) >= 2 + 3 + 4"
	expect_text err "build it with -fasynchronous-unwind-tables"
}

schedule tool no_section_headers
no_section_headers() {
	cp "$bin/tables_plain" program
	drop_section_headers program
	record "${marks[@]}" --under "./program:$(address_of_outer)" -- ./program
	expect_marks "b=3 c=4"
	expect "faults in the PLT" "$(grep -cw "$(<out)" samples)" 2
}

schedule tool malformed_instructions_are_warned_of
malformed_instructions_are_warned_of() {
	local middle

	middle=$(nm "$bin/tables_damaged" | awk '$3 == "middle" { sub(/^0+/, ""); print $1 }')
	record "${marks[@]}" --under outer -- tables_damaged
	expect_text err "tables_damaged is malformed for 1 of its functions, the first at 0x$middle"
	expect_marks ""
	expect_that "undecided.unsupported_rule" "$(account undecided unsupported_rule) >= 2 + 3 + 4"
}

schedule tool malformed_entries_are_refused
malformed_entries_are_refused() {
	local frames index first field

	frames=$(section_offset "$bin/tables_plain" .eh_frame)
	index=$(section_offset "$bin/tables_plain" .eh_frame_hdr)
	# The first FDE's length, and then its pointer to its CIE.
	first=$(($(od -An -tu4 -j "$frames" -N 4 "$bin/tables_plain") + 4))
	for field in $first $((first + 4)); do
		cp "$bin/tables_plain" program
		overwrite program "$frames + $field" '\x77\x77\x77\x77'
		refused "unwind data of ./program is malformed, at byte $first of .eh_frame" \
			--under outer -- ./program
	done
	# The number of entries in the index.
	cp "$bin/tables_plain" program
	drop_section_headers program
	overwrite program "$index + 8" '\x77\x77\x77\x77'
	refused "unwind data of ./program is malformed" --under printf -- ./program
}

schedule tool too_many_rows_are_refused
too_many_rows_are_refused() {
	# A CIE, and an FDE in which the return address moves at each byte.
	python3 - >frames <<-'EOF'
		import struct, sys
		for entry in (b"\xff\xff\xff\xff\1\0\1\x78\x10\x0c\7\x08\x90\1",
		              struct.pack("<IQQ", 0, 1 << 32, 1 << 30) + b"\x41\x90\2\x41\xd0" * 4200000):
		    sys.stdout.buffer.write(struct.pack("<I", len(entry)) + entry)
	EOF
	objcopy --add-section .debug_frame=frames "$bin/tables_plain" program
	refused "unwind table of ./program would have more than the limit of 8388608 rows" \
		--under outer -- ./program
}
