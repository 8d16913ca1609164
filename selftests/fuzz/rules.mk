# SPDX-License-Identifier: GPL-2.0-only
FUZZ_SECONDS ?= 300
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := $(wildcard user/symbols/*.c user/arch/*.c user/arch/$(ARCH)/*.c user/elf/*.c \
	user/util/*.c user/perfdata/*.c) \
	user/perf/perf_options.c user/probe/globs.c user/probe/values.c \
	$(addprefix user/unwind/,cfi.c gaps.c go.c rules.c table.c) \
	$(addprefix user/unwind/,jit_code.c jit_names.c perf_map.c predicates.c) \
	$(addprefix user/viewer/,bins.c by_label.c groups.c keys.c pmus.c profile.c script.c shown.c) \
	selftests/fuzz/parsers.c

$(O)/fuzz/parsers: $(FUZZ_SOURCES) $(wildcard user/*/*.h selftests/unit/*.h)
	@mkdir -p $(@D)
	$(CLANG) $(USER_CPPFLAGS) $(FUZZ_FLAGS) $(FUZZ_SOURCES) $(USER_LIBS) -o $@

.PHONY: fuzz
fuzz:
	@O=$(O) selftests/fuzz/run $(FUZZ_SECONDS)
