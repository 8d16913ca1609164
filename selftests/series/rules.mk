# SPDX-License-Identifier: GPL-2.0-only
# Slow, and so not part of 'make test'.
.PHONY: check-series test-kselftest test-uprobes test-perf test-mainline bench-series

check-series:
	@selftests/series/check

test-kselftest test-uprobes test-perf test-mainline: test-%:
	@O=$(O) selftests/series/$*

$(O)/series/alternatives: selftests/series/alternatives.c selftests/bench/icount.h \
		$(wildcard selftests/abi/*.h) kernel/include/perfgate_abi.h
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -include kernel/include/perfgate_abi.h $(CFLAGS) $(WARNINGS) \
		-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -o $@ $<

bench-series: $(O)/series/alternatives
	@selftests/vm/run --kernel patched --icount -- $(abspath $<)
