# SPDX-License-Identifier: GPL-2.0-only
include $(wildcard user/arch/$(ARCH)/rules.mk)

# MODULE:LIBRARY. Where pkg-config is missing or does not know the module, the compiler looks.
LIBRARIES := libbpf:bpf libdw:dw libelf:elf $(ARCH_LIBRARIES) jansson:jansson libzstd:zstd \
	liblzma:lzma zlib:z
library_flags = $(shell for library in $(LIBRARIES); do \
	$(PKG_CONFIG) $1 $${library%:*} 2>/dev/null || echo $2; done)
LIBRARY_CPPFLAGS := $(SYSROOT_FLAGS) $(patsubst -I%,-isystem %,$(call library_flags,--cflags-only-I))
# Fedora puts libiberty's headers among the others.
LIBRARY_CPPFLAGS += $(shell $(CC) $(SYSROOT_FLAGS) $(CPPFLAGS) -E -include libiberty/demangle.h - \
	</dev/null >/dev/null 2>&1 || echo -DLIBIBERTY_HAS_NO_FOLDER)

USER_SOURCES := $(filter-out user/examples/%,$(wildcard user/*/*.c user/arch/$(ARCH)/*.c))
USER_OBJECTS := $(USER_SOURCES:%.c=$(O)/%.o)
USER_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -DPERFGATE_VERSION='"$(VERSION)"' \
	-Iuser -I. -Ikernel/include -isystem $(O)/generated $(LIBRARY_CPPFLAGS)
USER_LIBS := $(SYSROOT_FLAGS) $(call library_flags,--libs,-l$$(echo $$library | cut -d: -f2)) \
	-lunistring -liberty -lm
GENERATED := $(SKELETON) $(O)/generated/syscall_names.h $(O)/generated/toggle_library.h \
	$(O)/generated/trial_library.h

# Two of the header's names are no system call's.
$(O)/generated/syscall_names.h:
	@mkdir -p $(@D)
	echo '#include <asm/unistd.h>' | $(CC) $(CPPFLAGS) -dM -E - | grep -Ev '_(syscalls|arch_specific_syscall) ' | \
		sed -n 's/^#define __NR_\([a-z0-9_]*\) .*/[__NR_\1] = "\1",/p' | sort >$@
	test -s $@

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
	$(CC) -Ikernel/include $(LIBRARY_CPPFLAGS) $(CFLAGS) $(WARNINGS) $< $(call library_flags,--libs-only-L) -lbpf -o $@

-include $(USER_OBJECTS:.o=.d)
