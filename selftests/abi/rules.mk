# SPDX-License-Identifier: GPL-2.0-only
ABI_OUT := $(O)/abi
ABI_PROGRAMS := $(patsubst selftests/abi/%.c,$(ABI_OUT)/%,$(wildcard selftests/abi/*.c))
ABI_HARNESS := $(ABI_OUT)/kselftest/kselftest_harness.h
ABI_MODULE := $(ABI_OUT)/test_pmu/sample_gate_test_pmu.ko
ABI_CPPFLAGS := -D_GNU_SOURCE= -include kernel/include/perfgate_abi.h \
	-isystem $(ABI_OUT)/kselftest/perf_events
ABI_TARBALL := $(wildcard /usr/src/linux-source-6.12.tar.xz)

# abi-programs needs no kernel build.
.PHONY: abi-tests abi-programs
abi-tests: abi-programs $(ABI_MODULE)
abi-programs: $(ABI_PROGRAMS)

# Laid out as in the kernel's tree, where the tests include "../kselftest_harness.h".
$(ABI_HARNESS): selftests/abi/harness $(ABI_TARBALL)
	@mkdir -p $(@D)/perf_events
	dir=$$($<) && cp "$$dir"/kselftest.h "$$dir"/kselftest_harness.h $(@D)

# No sanitizers: their faults and mappings would spoil the counts.
$(ABI_PROGRAMS): $(ABI_OUT)/%: selftests/abi/%.c $(wildcard selftests/abi/*.h) \
		kernel/include/perfgate_abi.h $(ABI_HARNESS)
	$(CC) $(ABI_CPPFLAGS) $(CFLAGS) $(WARNINGS) -pthread -o $@ $<

# Kbuild writes beside the source, so it gets a copy. Our variables are not for it.
$(ABI_MODULE): $(wildcard selftests/abi/test_pmu/* kernel/patches/*) kernel/guest.config \
		$(ABI_TARBALL)
	@mkdir -p $(@D)
	cp selftests/abi/test_pmu/* $(@D)
	dir=$$(kernel/build) && env -i PATH="$$PATH" make -s -C "$$dir" M=$(abspath $(@D)) modules
