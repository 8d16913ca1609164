# SPDX-License-Identifier: GPL-2.0-only
STRESS_SECONDS ?= 600
STRESS_SEED ?= 1
STRESS_ENGINES ?= patch module
STRESS_VM_FLAGS ?=
STRESS_MUTANTS ?= $(basename $(notdir $(wildcard selftests/stress/mutants/*.diff)))

STRESS_OUT := $(O)/stress
STRESS_SOURCES := $(filter-out %/compat.c,$(wildcard selftests/stress/*.c))
STRESS_KERNEL := $(wildcard kernel/patches/*) $(addprefix kernel/,guest.config x86.config debug.config)
STRESS_FILES := $(addprefix $(STRESS_OUT)/,stress compat bzImage perfgate.ko)
STRESS_BROKEN := $(patsubst %,$(STRESS_OUT)/%/perfgate.ko,$(filter module-%,$(STRESS_MUTANTS))) \
	$(patsubst %,$(STRESS_OUT)/%/bzImage,$(filter patch-%,$(STRESS_MUTANTS)))

.PHONY: stress stress-mutants

stress: $(STRESS_FILES)
	selftests/stress/run $(STRESS_OUT) $(STRESS_SECONDS) $(STRESS_SEED) '$(STRESS_ENGINES)' \
		$(STRESS_VM_FLAGS)

# The first line takes the last mutant out of the cached tree.
stress-mutants: $(STRESS_FILES) $(STRESS_BROKEN)
	kernel/build --debug >/dev/null
	selftests/stress/run-mutants $(STRESS_OUT) $(STRESS_MUTANTS)

$(STRESS_OUT)/stress: $(STRESS_SOURCES) $(wildcard selftests/stress/*.h selftests/abi/*.h) \
		kernel/include/perfgate_abi.h
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -I. $(CFLAGS) $(WARNINGS) -pthread -static -o $@ $(STRESS_SOURCES)

$(STRESS_OUT)/compat: selftests/stress/compat.c kernel/include/perfgate_abi.h
	@mkdir -p $(@D)
	$(CC) -m32 -ffreestanding -nostdlib -static -fno-pie -fno-stack-protector -O2 $(WARNINGS) \
		-I. -idirafter /usr/include/$$($(CC) -print-multiarch) -Wl,-e,start -o $@ $<

# All of these come from one tree, which a mutant changes, so they take turns.
STRESS_BUILD = mkdir -p $(@D) && flock $(STRESS_OUT) selftests/stress/build $@

$(STRESS_OUT)/bzImage: $(STRESS_KERNEL)
	$(STRESS_BUILD) ''

$(STRESS_OUT)/patch-%/bzImage: selftests/stress/mutants/patch-%.diff $(STRESS_KERNEL)
	$(STRESS_BUILD) $<

$(STRESS_OUT)/perfgate.ko: $(MODULE_FILES) $(STRESS_KERNEL)
	$(STRESS_BUILD) '' $(MODULE_FILES)

$(STRESS_OUT)/module-%/perfgate.ko: selftests/stress/mutants/module-%.diff $(MODULE_FILES) \
		$(STRESS_KERNEL)
	$(STRESS_BUILD) $< $(MODULE_FILES)
