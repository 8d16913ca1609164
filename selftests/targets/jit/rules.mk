# SPDX-License-Identifier: GPL-2.0-only
JIT_SCRIPTS := $(addprefix $(TARGETS_OUT)/,jit_shop.py jit_shop.js)
TARGETS += $(JIT_SCRIPTS) $(addprefix $(TARGETS_OUT)/,jit_generator jit_python)

$(TARGETS_OUT)/jit_generator: selftests/targets/jit/generator.c | $(TARGETS_OUT)
	$(TARGET_CC) -o $@ $<

$(JIT_SCRIPTS): $(TARGETS_OUT)/jit_%: selftests/targets/jit/% | $(TARGETS_OUT)
	cp $< $@

# This holds the interpreter's path, so it is made again if the cache has been emptied.
$(TARGETS_OUT)/jit_python: selftests/targets/jit/fetch-python | $(TARGETS_OUT)
	$< >$@

ifeq ($(wildcard $(file <$(TARGETS_OUT)/jit_python)),)
.PHONY: $(TARGETS_OUT)/jit_python
endif
