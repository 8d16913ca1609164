# SPDX-License-Identifier: GPL-2.0-only
JIT_SCRIPTS := $(addprefix $(TARGETS_OUT)/,jit_shop.py jit_shop.js)
TARGETS += $(JIT_SCRIPTS) $(addprefix $(TARGETS_OUT)/,jit_generator jit_python)

$(TARGETS_OUT)/jit_generator: selftests/targets/jit/generator.c \
		selftests/targets/jit/$(ARCH)/generated.h | $(TARGETS_OUT)
	$(TARGET_CC) -Iselftests/targets/jit/$(ARCH) -o $@ $<

$(JIT_SCRIPTS): $(TARGETS_OUT)/jit_%: selftests/targets/jit/% | $(TARGETS_OUT)
	cp $< $@

# This holds the interpreter's path, so it is made again if the cache has been emptied.
# The guest of another architecture has a recent one of its own.
$(TARGETS_OUT)/jit_python: selftests/targets/jit/fetch-python | $(TARGETS_OUT)
	$(if $(CROSS_COMPILE),echo /usr/bin/python3,$<) >$@

ifeq ($(wildcard $(file <$(TARGETS_OUT)/jit_python)),)
.PHONY: $(TARGETS_OUT)/jit_python
endif
