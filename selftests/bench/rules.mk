# SPDX-License-Identifier: GPL-2.0-only
.PHONY: bench bench-soak bench-programs

include $(wildcard selftests/bench/*/rules.mk)

BENCH_HEADERS := $(wildcard selftests/bench/*.h)
BENCH_SOURCES := $(filter-out %.bpf.c %/overflow.c %/workload.c,$(wildcard selftests/bench/*.c))
BENCH_LINK = $(CC) $(USER_CPPFLAGS) $(CFLAGS) $(WARNINGS) $(LDFLAGS) $(filter-out %.h,$^) -o $@

bench-programs: $(O)/perfgate $(O)/selftests/targets/without \
	$(addprefix $(O)/bench/,bench overflow workload pair.bpf.o toggle.bpf.o)

$(O)/bench/bench: $(BENCH_SOURCES) $(BENCH_HEADERS) $(O)/libperfgate.a
	@mkdir -p $(@D)
	$(BENCH_LINK) $(SANITIZERS) $(USER_LIBS)

$(O)/bench/overflow: selftests/bench/overflow.c selftests/bench/figure.c $(BENCH_HEADERS) \
		$(O)/libperfgate.a
	@mkdir -p $(@D)
	$(BENCH_LINK) $(SANITIZERS) -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer $(USER_LIBS)

# At a fixed address, so that perf script prints the addresses that the program sees.
$(O)/bench/workload: selftests/bench/workload.c selftests/bench/shapes.S $(BENCH_HEADERS) \
		user/include/perfgate.h
	@mkdir -p $(@D)
	$(BENCH_LINK) -no-pie -pthread

$(O)/bench/%.bpf.o: selftests/bench/%.bpf.c bpf/include/perfgate.bpf.h
	@mkdir -p $(@D)
	$(BPF_COMPILE)

bench:
	@O=$(O) selftests/bench/run

bench-soak:
	@O=$(O) selftests/bench/run soak keep-up redis
