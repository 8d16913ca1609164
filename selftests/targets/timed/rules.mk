# SPDX-License-Identifier: GPL-2.0-only
TIMED := selftests/targets/timed

TARGETS += $(TARGETS_OUT)/timed

$(TARGETS_OUT)/timed: $(TIMED)/timed.c $(TIMED)/$(ARCH)/entries.S $(EXITS)/main.c $(EXITS)/marks.c \
		$(EXITS)/ways.h $(TIMED)/entries.h | $(TARGETS_OUT)
	$(CC) $(STACKS_FLAGS) -freorder-blocks-and-partition -o $@ $(filter-out %.h,$^)
