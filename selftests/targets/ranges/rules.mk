# SPDX-License-Identifier: GPL-2.0-only
# Programs for under_names_test.sh. CFLAGS is left out: the tests depend on what the optimiser does.
RANGES := selftests/targets/ranges
RANGES_OUT := $(O)/selftests/targets
RANGES_MARK := $(O)/selftests/names/mark.o
RANGES_FLAGS := -D_GNU_SOURCE -O2 -g $(WARNINGS) -Iselftests/targets/names
RANGES_JUMPS := $(addprefix $(RANGES_OUT)/tails,_pie _fixed _noplt)
RANGES_COPIES := $(addprefix $(RANGES_OUT)/copies,_gcc _clang _lto _split)
# clang 14 makes sections of basic blocks only for x86.
RANGES_x86 := sections
RANGES_ALL := $(RANGES_JUMPS) $(RANGES_COPIES) \
	$(addprefix $(RANGES_OUT)/,libtails.so libtails_user.so folded inlined_rust $(RANGES_$(ARCH)))

RANGES_LANDING_PADS_x86 := -fcf-protection
tails_pie_flags := -rdynamic
tails_fixed_flags := -rdynamic -fno-pie -no-pie
tails_noplt_flags := -rdynamic -fno-plt $(RANGES_LANDING_PADS_$(ARCH))
copies_gcc_compiler = $(CXX)
copies_clang_compiler = $(TARGET_CLANG) --driver-mode=g++
copies_lto_compiler = $(CXX) -flto
copies_split_compiler = $(CXX) -gsplit-dwarf

targets: $(RANGES_ALL)
$(RANGES_ALL): $(RANGES_MARK) | $(RANGES_OUT)

$(RANGES_OUT)/libtails.so $(RANGES_OUT)/libtails_user.so: $(RANGES_OUT)/%.so: $(RANGES)/%.c $(RANGES)/tails.h
	$(CC) $(RANGES_FLAGS) -shared -fPIC -o $@ $<

$(RANGES_JUMPS): $(RANGES)/tails.c $(RANGES_OUT)/libtails.so
	$(CC) $(RANGES_FLAGS) -freorder-blocks-and-partition $($(@F)_flags) -o $@ $< $(RANGES_MARK) \
		-L$(@D) -ltails -Wl,-rpath,'$$ORIGIN'

$(RANGES_COPIES): $(RANGES)/copies.cc
	$($(@F)_compiler) $(RANGES_FLAGS) -o $@ $< $(RANGES_MARK)

$(RANGES_OUT)/sections: $(RANGES)/sections.c
	$(CLANG) $(RANGES_FLAGS) -g0 -fbasic-block-sections=all -fuse-ld=lld -Wl,--optimize-bb-jumps \
		-o $@ $< $(RANGES_MARK)

$(RANGES_OUT)/folded: $(RANGES)/folded.c
	$(CC) $(RANGES_FLAGS) -ffunction-sections -fuse-ld=lld -Wl,--icf=all -o $@ $< $(RANGES_MARK)

$(RANGES_OUT)/inlined_rust: $(RANGES)/inlined.rs
	$(TARGET_RUSTC) -O -g -D warnings -C panic=abort -C link-arg=$(RANGES_MARK) -C link-arg=-lc -o $@ $<
