# SPDX-License-Identifier: GPL-2.0-only
# Programs for --under, with no frame pointers and no debug information.
STACKS := selftests/targets/stacks
STACKS_FLAGS := -D_GNU_SOURCE -O2 -fno-inline -fno-builtin -fno-ipa-cp -fno-ipa-sra -fno-ipa-icf \
	-fcf-protection=none $(WARNINGS)

TARGETS += $(TARGETS_OUT)/stacks $(TARGETS_OUT)/fault32

$(EXITS_OUT)/no_tables.o: $(STACKS)/no_tables.c | $(EXITS_OUT)
	$(CC) $(STACKS_FLAGS) -fno-omit-frame-pointer -fno-asynchronous-unwind-tables \
		-fno-unwind-tables -c -o $@ $<
	$(STRIP) --discard-all $@

$(TARGETS_OUT)/stacks: $(STACKS)/stacks.c $(STACKS)/$(ARCH)/odd_frames.S $(EXITS_OUT)/no_tables.o \
		$(EXITS)/main.c $(EXITS)/marks.c $(EXITS)/ways.h $(STACKS)/frames.h | $(TARGETS_OUT)
	$(CC) $(STACKS_FLAGS) -fomit-frame-pointer -pthread -Wl,-z,lazy,-rpath,'$$ORIGIN' -o $@ \
		$(filter-out %.h,$^)

CC32_x86 = $(CC) -m32
CC32_arm64 = $(CLANG) --target=armv7a-linux-gnueabi -fuse-ld=lld

$(TARGETS_OUT)/fault32: $(STACKS)/$(ARCH)/fault32.S | $(TARGETS_OUT)
	$(CC32_$(ARCH)) -nostdlib -static -o $@ $<
