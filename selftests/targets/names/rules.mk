# SPDX-License-Identifier: GPL-2.0-only
# Programs for names_test.sh. CFLAGS is left out: the tests depend on their symbols.
NAMES_OUT := $(O)/selftests/targets
NAMES_MARK := $(O)/selftests/names/mark.o
NAMES_FLAGS := -D_GNU_SOURCE -O2 -g $(WARNINGS)
NAMES_LINKED := $(addprefix $(NAMES_OUT)/named_,pie fixed static static_pie lld lld_fixed no_id)
NAMES_PLAIN := $(addprefix $(NAMES_OUT)/,optimised copier reloader waiter handwritten)
NAMES_RUST := $(addprefix $(NAMES_OUT)/mycrate_,legacy v0)
NAMES_ALIKE := $(addprefix $(NAMES_OUT)/alike_,lld $(if $(filter x86,$(ARCH)),mold))
NAMES_BODIES := $(addprefix $(NAMES_OUT)/bodies_,legacy v0 optimised)
NAMES_COROUTINES := $(addprefix $(NAMES_OUT)/coroutine_,gcc clang)
NAMES := $(NAMES_LINKED) $(NAMES_PLAIN) $(NAMES_RUST) $(NAMES_OUT)/libplugin.so $(NAMES_OUT)/mangled \
	$(NAMES_ALIKE) $(NAMES_BODIES) $(NAMES_COROUTINES) $(NAMES_OUT)/copier_musl \
	$(if $(filter x86,$(ARCH)),$(NAMES_OUT)/procedures)

named_pie_flags := -fPIE -pie
named_fixed_flags := -fno-pie -no-pie
named_static_flags := -fno-pie -static
named_static_pie_flags := -fPIE -static-pie
named_lld_flags := -fPIE -pie -fuse-ld=lld
named_lld_fixed_flags := -fno-pie -no-pie -fuse-ld=lld
named_no_id_flags := -Wl,--build-id=none
copier_flags := -fno-builtin
mycrate_v0_flags := -C symbol-mangling-version=v0
bodies_legacy_flags := -C strip=debuginfo
bodies_v0_flags := -C strip=debuginfo -C symbol-mangling-version=v0
bodies_optimised_flags := -O -g
coroutine_gcc_compiler = $(CXX)
coroutine_clang_compiler = $(TARGET_CLANG) --driver-mode=g++

targets: $(NAMES)
$(NAMES): $(NAMES_MARK) | $(NAMES_OUT)

$(NAMES_MARK): selftests/targets/names/mark.c selftests/targets/names/mark.h
	@mkdir -p $(@D)
	$(CC) $(NAMES_FLAGS) -fPIC -c -o $@ $<

$(NAMES_LINKED): selftests/targets/names/named.c
	$(CC) $(NAMES_FLAGS) $($(@F)_flags) -o $@ $^

$(NAMES_PLAIN): $(NAMES_OUT)/%: selftests/targets/names/%.c
	$(CC) $(NAMES_FLAGS) $($*_flags) -o $@ $^

$(NAMES_OUT)/handwritten: selftests/targets/names/$(ARCH)/sizeless.S

$(NAMES_OUT)/libplugin.so: selftests/targets/names/libplugin.c selftests/targets/names/libplugin.map
	$(CC) $(NAMES_FLAGS) -shared -fPIC -Wl,--version-script=$(word 2,$^) -o $@ $< $(NAMES_MARK)

$(NAMES_OUT)/mangled: selftests/targets/names/mangled.cc
	$(CXX) $(NAMES_FLAGS) -o $@ $^

# The standard library's DWARF is megabytes that each run of the tests would copy.
$(NAMES_RUST): selftests/targets/names/mycrate.rs
	$(TARGET_RUSTC) -O -D warnings -C strip=debuginfo $($(@F)_flags) -C link-arg=$(NAMES_MARK) -o $@ $<

$(NAMES_BODIES): selftests/targets/names/bodies.rs
	$(TARGET_RUSTC) --edition 2021 -D warnings $($(@F)_flags) -C link-arg=$(NAMES_MARK) -o $@ $<

$(NAMES_ALIKE): $(NAMES_OUT)/alike_%: selftests/targets/names/alike.c
	$(CC) -O2 -ffunction-sections -fuse-ld=$* -Wl,--icf=all -o $@ $^

$(NAMES_COROUTINES): selftests/targets/names/coroutine.cc
	$($(@F)_compiler) -std=c++20 -o $@ $^

$(NAMES_OUT)/procedures: selftests/targets/names/procedures.f90
	gfortran -g -fopenmp -J $(dir $(NAMES_MARK)) -o $@ $^

$(NAMES_OUT)/copier_musl: selftests/targets/names/copier.c
	$(MUSL_CC) -D_GNU_SOURCE -O2 -fno-builtin -o $@ $< selftests/targets/names/mark.c
