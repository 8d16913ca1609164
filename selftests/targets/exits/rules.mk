# SPDX-License-Identifier: GPL-2.0-only
# Optimised programs that leave a function in every way, each linked in several.
EXITS := selftests/targets/exits
EXITS_OUT := $(O)/selftests/exits
EXITS_FLAGS := -D_GNU_SOURCE -O2 -g -fno-omit-frame-pointer -fno-inline -fno-ipa-cp -fno-ipa-sra \
	-fno-ipa-icf -freorder-blocks-and-partition --param case-values-threshold=4 \
	-fcf-protection=none -U_FORTIFY_SOURCE $(WARNINGS) -Wno-unused-parameter
EXITS_ONLY_arm64 := arm64/kinds
# What hardens the code, and the other kind of PLT.
EXITS_HARDENING_x86 := -fcf-protection
EXITS_PLT_x86 := -Wl,-z,ibtplt
EXITS_PLT_arm64 := -fuse-ld=lld
EXITS_C := $(patsubst %,$(EXITS_OUT)/%.o,main marks jumps unwinds processes kernel shapes \
	$(EXITS_ONLY_$(ARCH)))
EXITS_LIBRARY := $(TARGETS_OUT)/libcallee.so
EXITS_LINK = -pthread -o $@ $(filter %.o,$^) -L$(@D) -lcallee -Wl,-rpath,'$$ORIGIN'

TARGETS += $(addprefix $(TARGETS_OUT)/,ways ways_now ways_noplt ways_fixed ways_fortified ways_cxx \
	ways_static ways_musl ways_musl_static ways_clang throws_25 panics goroutines with_c with_c_static)
TARGETS_x86 += $(addprefix $(TARGETS_OUT)/,raises ways_split ways_split_fixed ways_xray)
TARGETS_arm64 += $(addprefix $(TARGETS_OUT)/,ways_retaa unguarded)

$(EXITS_OUT):
	mkdir -p $@

$(EXITS_OUT)/%.o: $(EXITS)/%.c $(EXITS)/ways.h
	@mkdir -p $(@D)
	$(CC) $(EXITS_FLAGS) -fPIE -c -o $@ $<

$(EXITS_OUT)/shapes.o: $(EXITS)/$(ARCH)/shapes.S | $(EXITS_OUT)
	$(CC) -c -o $@ $<

$(EXITS_OUT)/%.retaa.o: $(EXITS)/%.c $(EXITS)/ways.h | $(EXITS_OUT)
	$(CC) $(EXITS_FLAGS) -fPIE -march=armv8.3-a -c -o $@ $<

$(EXITS_OUT)/%.clang.o: $(EXITS)/%.c $(EXITS)/ways.h | $(EXITS_OUT)
	$(TARGET_CLANG) -O2 -fno-inline -fPIE -c -o $@ $<

$(EXITS_OUT)/%.o: $(EXITS)/%.cc $(EXITS)/ways.h | $(EXITS_OUT)
	$(CXX) $(EXITS_FLAGS) -fPIE -c -o $@ $<

$(EXITS_OUT)/%.noplt.o: $(EXITS)/%.c $(EXITS)/ways.h | $(EXITS_OUT)
	$(CC) $(EXITS_FLAGS) -fPIE -fno-plt -c -o $@ $<

$(EXITS_OUT)/%.fixed.o: $(EXITS)/%.c $(EXITS)/ways.h | $(EXITS_OUT)
	$(CC) $(EXITS_FLAGS) -fno-PIE -c -o $@ $<

$(EXITS_OUT)/%.fortified.o: $(EXITS)/%.c $(EXITS)/ways.h | $(EXITS_OUT)
	$(CC) $(EXITS_FLAGS) -fPIE -D_FORTIFY_SOURCE=2 $(EXITS_HARDENING_$(ARCH)) -c -o $@ $<

$(EXITS_LIBRARY): $(EXITS)/libcallee.c $(EXITS)/ways.h | $(TARGETS_OUT)
	$(CC) $(EXITS_FLAGS) -shared -fPIC -o $@ $<

$(TARGETS_OUT)/ways: $(EXITS_C) $(EXITS_LIBRARY)
	$(CC) -pie -Wl,-z,lazy $(EXITS_LINK)

$(TARGETS_OUT)/ways_now: $(EXITS_C) $(EXITS_LIBRARY)
	$(CC) -pie -Wl,-z,now $(EXITS_PLT_$(ARCH)) $(EXITS_LINK)

$(TARGETS_OUT)/ways_noplt: $(EXITS_C:%/jumps.o=%/jumps.noplt.o) $(EXITS_LIBRARY)
	$(CC) -pie $(EXITS_LINK)

$(TARGETS_OUT)/ways_fixed: $(EXITS_C:%/jumps.o=%/jumps.fixed.o) $(EXITS_LIBRARY)
	$(CC) -no-pie $(EXITS_LINK)

$(TARGETS_OUT)/ways_fortified: $(EXITS_C:%/unwinds.o=%/unwinds.fortified.o) $(EXITS_LIBRARY)
	$(CC) -pie $(EXITS_LINK)

$(TARGETS_OUT)/ways_clang: $(EXITS_C:%/jumps.o=%/jumps.clang.o) $(EXITS_LIBRARY)
	$(CC) -pie $(EXITS_LINK)

$(TARGETS_OUT)/ways_retaa: $(EXITS_C:%/jumps.o=%/jumps.retaa.o) $(EXITS_LIBRARY)
	$(CC) -pie $(EXITS_LINK)

# The C library's start-up files may have no landing pads, and would take the guard away.
$(TARGETS_OUT)/libguarded.so: $(EXITS)/arm64/guarded.c | $(TARGETS_OUT)
	$(CC) $(EXITS_FLAGS) -shared -fPIC -nostartfiles -Wl,-z,force-bti -o $@ $<

$(TARGETS_OUT)/unguarded: $(addprefix $(EXITS)/arm64/,unguarded.c callbacks.S) $(TARGETS_OUT)/libguarded.so
	$(CC) $(EXITS_FLAGS) -o $@ $(filter-out %.so,$^) -L$(@D) -lguarded -Wl,-rpath,'$$ORIGIN'

$(TARGETS_OUT)/ways_cxx: $(EXITS_C) $(EXITS_OUT)/throws.o $(EXITS_LIBRARY)
	$(CXX) -pie $(EXITS_LINK)

$(TARGETS_OUT)/ways_static: $(EXITS_C) $(EXITS_OUT)/throws.o $(EXITS_OUT)/libcallee.o | $(TARGETS_OUT)
	$(CXX) -static -pthread -o $@ $^

$(TARGETS_OUT)/throws_25: $(EXITS_OUT)/throws_25.o | $(TARGETS_OUT)
	$(CXX) -o $@ $<

EXITS_MUSL := $(addprefix $(EXITS)/,main.c marks.c musl.c)

$(TARGETS_OUT)/ways_musl: $(EXITS_MUSL) $(EXITS)/ways.h | $(TARGETS_OUT)
	$(MUSL_CC) $(EXITS_FLAGS) -o $@ $(EXITS_MUSL)

$(TARGETS_OUT)/ways_musl_static: $(EXITS_MUSL) $(EXITS)/ways.h | $(TARGETS_OUT)
	$(MUSL_CC) $(EXITS_FLAGS) -static -o $@ $(EXITS_MUSL)

EXITS_SPLIT := $(addprefix $(TARGETS_OUT)/,ways_split ways_split_fixed ways_xray)

$(TARGETS_OUT)/ways_split: SPLIT_FLAGS := -fbasic-block-sections=all
$(TARGETS_OUT)/ways_split_fixed: SPLIT_FLAGS := -fbasic-block-sections=all -fno-PIE -no-pie
$(TARGETS_OUT)/ways_xray: SPLIT_FLAGS := -fxray-instrument -fxray-instruction-threshold=1
$(EXITS_SPLIT): $(EXITS)/split.c $(EXITS_OUT)/main.o $(EXITS_OUT)/marks.o | $(TARGETS_OUT)
	$(CLANG) -O2 $(SPLIT_FLAGS) -o $@ $^

# ocamlopt writes its intermediate files beside the source.
$(TARGETS_OUT)/raises: $(EXITS)/raises.ml $(EXITS_OUT)/marks.o | $(TARGETS_OUT)
	cp $< $(EXITS_OUT)
	ocamlopt -g -o $@ $(EXITS_OUT)/raises.ml $(EXITS_OUT)/marks.o

$(TARGETS_OUT)/panics: $(EXITS)/panics.rs $(EXITS_OUT)/marks.o | $(TARGETS_OUT)
	$(TARGET_RUSTC) -O -C strip=debuginfo -C link-arg=$(EXITS_OUT)/marks.o -C link-arg=-lc -o $@ $<

$(TARGETS_OUT)/with_c_static: WITH_C_FLAGS := -static
$(TARGETS_OUT)/with_c $(TARGETS_OUT)/with_c_static: $(EXITS)/with_c.go $(EXITS)/marks.c | $(TARGETS_OUT)
	CGO_ENABLED=1 $(GO_BUILD) -ldflags='-w -extldflags=$(WITH_C_FLAGS)' $<

$(TARGETS_OUT)/goroutines: $(EXITS)/goroutines.go | $(TARGETS_OUT)
	$(GO_BUILD) -ldflags=-w $<
