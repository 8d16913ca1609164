# SPDX-License-Identifier: GPL-2.0-only
# Programs to record. CFLAGS is left out: the tests depend on the shape of their functions.
TARGETS_OUT := $(O)/selftests/targets
TARGETS := $(addprefix $(TARGETS_OUT)/,actor libactor.so libcount_prepare.so hard without calls server \
	labelling values detour crowd)
TARGET_CC = $(CC) -D_GNU_SOURCE -O1 -g -fno-inline -fno-omit-frame-pointer $(WARNINGS) \
	-Wno-unused-parameter

include $(wildcard selftests/targets/*/rules.mk)

.PHONY: targets
targets: $(TARGETS)

$(TARGETS_OUT):
	mkdir -p $@

$(TARGETS_OUT)/%: selftests/targets/%.c | $(TARGETS_OUT)
	$(TARGET_CC) -o $@ $<

$(TARGETS_OUT)/%.so: selftests/targets/%.c selftests/targets/actor.h | $(TARGETS_OUT)
	$(TARGET_CC) -shared -fPIC -o $@ $<

$(TARGETS_OUT)/actor: selftests/targets/actor.c user/include/perfgate.h $(TARGETS_OUT)/libactor.so
	$(TARGET_CC) -pthread -o $@ $< -L$(@D) -lactor -Wl,-rpath,'$$ORIGIN'

$(TARGETS_OUT)/labelling: user/include/perfgate.h
