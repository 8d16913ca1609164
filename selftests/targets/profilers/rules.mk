# SPDX-License-Identifier: GPL-2.0-only
TARGETS += $(TARGETS_OUT)/sampler $(TARGETS_OUT)/in_uname.bpf.o

$(TARGETS_OUT)/sampler: selftests/targets/profilers/sampler.c user/include/perfgate.h | $(TARGETS_OUT)
	$(TARGET_CC) -pthread -Iuser -o $@ $<

$(TARGETS_OUT)/in_uname.bpf.o: selftests/targets/profilers/in_uname.bpf.c \
		bpf/include/perfgate.bpf.h | $(TARGETS_OUT)
	$(CLANG) $(BPF_CPPFLAGS) -mcpu=v3 -O2 -g $(WARNINGS) -c $< -o $@
