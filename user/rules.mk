# SPDX-License-Identifier: GPL-2.0-only
include user/arch/$(ARCH)/rules.mk

USER_SOURCES := $(filter-out user/examples/%,$(wildcard user/*/*.c user/arch/$(ARCH)/*.c))
USER_OBJECTS := $(USER_SOURCES:%.c=$(O)/%.o)
USER_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -DPERFGATE_VERSION='"$(VERSION)"' \
	-Iuser -I. -Ikernel/include -isystem $(O)/generated
USER_LIBS := -lbpf -ldw -lelf $(ARCH_LIBS) -ljansson -lunistring -lzstd -llzma -lz -liberty -lm
GENERATED := $(SKELETON) $(O)/generated/syscall_names.h $(O)/generated/toggle_library.h \
	$(O)/generated/trial_library.h

$(O)/user/%.o: user/%.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) $(SANITIZERS) -MD -MP -c $< -o $@

$(O)/libperfgate.a: $(filter-out %/cli/main.o,$(USER_OBJECTS))
	rm -f $@
	$(AR) qcs $@ $^

$(O)/perfgate: $(O)/user/cli/main.o $(O)/libperfgate.a
	$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $^ $(USER_LIBS) -o $@

$(O)/user/examples/bind: user/examples/bind.c kernel/include/perfgate_abi.h
	@mkdir -p $(@D)
	$(CC) -Ikernel/include $(CFLAGS) $(WARNINGS) $< -lbpf -o $@

-include $(USER_OBJECTS:.o=.d)
