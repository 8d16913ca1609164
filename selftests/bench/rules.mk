# SPDX-License-Identifier: GPL-2.0-only
.PHONY: bench

$(O)/bench/overflow: selftests/bench/overflow.c $(O)/libperfgate.a
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CFLAGS) $(WARNINGS) $(SANITIZERS) -fno-omit-frame-pointer \
		-mno-omit-leaf-frame-pointer $(LDFLAGS) $^ $(USER_LIBS) -o $@

bench: $(O)/bench/overflow
	@selftests/vm/run --kernel patched --icount -- $(abspath $<) patch
	@selftests/vm/run --kernel debian-6.12 --icount -- $(abspath $<) module
