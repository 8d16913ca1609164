# SPDX-License-Identifier: GPL-2.0-only
# One program with its unwind data in several forms, for under_tables_test.sh.
TABLES := $(addprefix $(O)/selftests/targets/tables_,plain lld static debug_frame none damaged odd)

tables_lld_flags := -fuse-ld=lld
tables_static_flags := -static
tables_debug_frame_flags := -fno-asynchronous-unwind-tables -fno-unwind-tables -g -gz
tables_none_flags := -fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer
tables_damaged_flags := -DDAMAGED
DWARF_SP_x86 := 7
DWARF_SP_arm64 := 31
tables_odd_flags := -DDWARF_SP='"$(DWARF_SP_$(ARCH))"'

targets: $(TABLES)

$(TABLES): selftests/targets/tables/tables.c $(O)/selftests/names/mark.o | $(O)/selftests/targets
	$(CC) -D_GNU_SOURCE -O2 -fno-optimize-sibling-calls -fno-pie -no-pie $(WARNINGS) \
		$($(@F)_flags) -o $@ $^
