# SPDX-License-Identifier: GPL-2.0-only
ABI_OUT := $(O)/abi
ABI_PROGRAMS := $(patsubst selftests/abi/%.c,$(ABI_OUT)/%,$(wildcard selftests/abi/*.c))
ABI_HARNESS := $(ABI_OUT)/kselftest/kselftest_harness.h
# The same tests through /dev/perfgate, and the module's own.
ABI_THROUGH_MODULE := $(filter-out %_early,$(ABI_PROGRAMS:$(ABI_OUT)/%=$(ABI_OUT)/module/%))
ABI_OF_MODULE := $(patsubst selftests/abi/%.c,$(ABI_OUT)/%,$(wildcard selftests/abi/module/*.c))
ABI_MODULE_CPPFLAGS := -Ikernel/include -Ikernel/module/arch/$(ARCH) -Iselftests/abi \
	-include selftests/abi/module/bind.h
ABI_HEADERS := $(wildcard selftests/abi/*.h) kernel/include/perfgate_abi.h $(ABI_HARNESS)
ABI_CPPFLAGS := -D_GNU_SOURCE= -include kernel/include/perfgate_abi.h \
	-isystem $(ABI_OUT)/kselftest/perf_events
ABI_TARBALL := $(wildcard /usr/src/linux-source-6.12.tar.xz)

# The kernel to build the test modules for: one of selftests/vm/run, or any build directory.
ABI_KERNEL ?= patched
ABI_KDIR ?= $$(selftests/vm/build-dir --arch $(ARCH) $(ABI_KERNEL))

# Only abi-kmods needs a kernel.
.PHONY: abi-tests abi-programs abi-module-programs abi-kmods
abi-tests: abi-programs abi-module-programs abi-kmods
abi-programs: $(ABI_PROGRAMS)
abi-module-programs: $(ABI_THROUGH_MODULE) $(ABI_OF_MODULE)

abi-kmods:
	dir=$(ABI_KDIR) && selftests/abi/kmods "$$dir" $(ABI_OUT)/kmods

# Laid out as in the kernel's tree, where the tests include "../kselftest_harness.h".
$(ABI_HARNESS): selftests/abi/harness $(ABI_TARBALL)
	@mkdir -p $(@D)/perf_events
	dir=$$($<) && cp "$$dir"/kselftest.h "$$dir"/kselftest_harness.h $(@D)

# No sanitizers: their faults and mappings would spoil the counts.
ABI_LINK = $(CC) $(ABI_CPPFLAGS) $(CFLAGS) $(WARNINGS) -pthread -o $@ $<

$(ABI_PROGRAMS): $(ABI_OUT)/%: selftests/abi/%.c $(ABI_HEADERS)
	$(ABI_LINK)

$(ABI_THROUGH_MODULE): $(ABI_OUT)/module/%: selftests/abi/%.c selftests/abi/module/bind.h \
		$(ABI_HEADERS)
	@mkdir -p $(@D)
	$(ABI_LINK) $(ABI_MODULE_CPPFLAGS)

$(ABI_OF_MODULE): $(ABI_OUT)/%: selftests/abi/%.c selftests/abi/module/bind.h $(ABI_HEADERS)
	@mkdir -p $(@D)
	$(ABI_LINK) $(ABI_MODULE_CPPFLAGS)
