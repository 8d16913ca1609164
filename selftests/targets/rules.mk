# SPDX-License-Identifier: GPL-2.0-only
# Programs to record. CFLAGS is left out: the tests depend on the shape of their functions.
TARGETS_OUT := $(O)/selftests/targets
TARGETS := $(addprefix $(TARGETS_OUT)/,actor libactor.so libcount_prepare.so hard without calls server \
	labelling values detour crowd traps phases)
TARGET_CC = $(CC) -D_GNU_SOURCE -O1 -g -fno-inline -fno-omit-frame-pointer $(WARNINGS) \
	-Wno-unused-parameter

# As distributions build for arm64: return addresses are signed, and branch targets are marked.
PROTECTION_arm64 := -mbranch-protection=standard
# Debian's cross compiler looks for lld only in the folders that it is given.
CROSS_LINKERS := $(if $(CROSS_COMPILE),-B$(dir $(realpath /usr/bin/ld.lld)))
$(O)/selftests/%: private CC += $(PROTECTION_$(ARCH)) $(CROSS_LINKERS)
$(O)/selftests/%: private CXX += $(PROTECTION_$(ARCH)) $(CROSS_LINKERS)
TARGET_CLANG = $(CLANG) $(if $(CROSS_COMPILE),--target=$(CROSS_COMPILE:-=)) $(PROTECTION_$(ARCH))
RUNTIMES = $$(selftests/targets/fetch-runtimes)
TARGET_RUSTC = $(RUSTC) $(if $(CROSS_COMPILE),--target aarch64-unknown-linux-gnu \
	--sysroot "$(RUNTIMES)/usr" -C linker=$(CROSS_COMPILE)gcc)
MUSL_CC = $(if $(CROSS_COMPILE),$(CC) -specs "$(RUNTIMES)/musl.specs",musl-gcc)
GO_FOR_ARCH = GOARCH=$(ARCH:x86=amd64) CC=$(CROSS_COMPILE)gcc

# These add to TARGETS, or to TARGETS_x86 or TARGETS_arm64 what only one architecture has.
# Assembly is in a folder for each architecture, as in stacks/$(ARCH)/odd_frames.S.
include $(wildcard selftests/targets/*/rules.mk)

.PHONY: targets brief-targets
targets: $(TARGETS) $(TARGETS_$(ARCH))
# For selftests/e2e/lists/arm64-brief.
brief-targets: $(addprefix $(TARGETS_OUT)/,actor labelling phases)

$(TARGETS_OUT):
	mkdir -p $@

$(TARGETS_OUT)/%: selftests/targets/%.c | $(TARGETS_OUT)
	$(TARGET_CC) -o $@ $<

$(TARGETS_OUT)/%.so: selftests/targets/%.c selftests/targets/actor.h | $(TARGETS_OUT)
	$(TARGET_CC) -shared -fPIC -o $@ $<

$(TARGETS_OUT)/actor: selftests/targets/actor.c user/include/perfgate.h $(TARGETS_OUT)/libactor.so
	$(TARGET_CC) -pthread -o $@ $< -L$(@D) -lactor -Wl,-rpath,'$$ORIGIN'

$(TARGETS_OUT)/labelling: user/include/perfgate.h

$(addprefix $(TARGETS_OUT)/,hard traps): $(TARGETS_OUT)/%: selftests/targets/%.c \
		selftests/targets/$(ARCH)/%.S | $(TARGETS_OUT)
	$(TARGET_CC) -o $@ $^

$(TARGETS_OUT)/values: selftests/targets/values.c selftests/targets/$(ARCH)/usdt_sites.h | $(TARGETS_OUT)
	$(TARGET_CC) -Iselftests/targets/$(ARCH) -o $@ $<
