# SPDX-License-Identifier: GPL-2.0-only
BPF_SOURCES := $(wildcard bpf/*.bpf.c)
BPF_OBJECTS := $(BPF_SOURCES:%.c=$(O)/%.o)
BPF_CPPFLAGS = -target bpf -D__TARGET_ARCH_$(ARCH) -Ibpf/include -Ibpf/arch/$(ARCH) \
	$(LIBRARY_CPPFLAGS) -idirafter $(SYSROOT)/usr/include/$(shell $(CC) -print-multiarch)
BPF_COMPILE = $(CLANG) $(BPF_CPPFLAGS) -mcpu=v3 -O2 -g "-fdebug-prefix-map=$(CURDIR)=." $(WARNINGS) -c $< -o $@
EXAMPLE_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard bpf/examples/*.bpf.c))
SKELETON := $(O)/generated/programs.skel.h

$(O)/bpf/%.bpf.o: bpf/%.bpf.c $(wildcard bpf/*.h bpf/*/*.h bpf/arch/$(ARCH)/*.h)
	@mkdir -p $(@D)
	$(BPF_COMPILE)

# One object, so that libbpf parses the kernel's BTF once.
$(O)/bpf/programs.o: $(BPF_OBJECTS)
	$(BPFTOOL) gen object $@ $^

$(SKELETON): $(O)/bpf/programs.o
	@mkdir -p $(@D)
	$(BPFTOOL) gen skeleton $< name programs >$@

# The bytes of the object that is linked into users' own, and of the one that doctor tries.
$(O)/generated/toggle_library.h $(O)/generated/trial_library.h: \
		$(O)/generated/%_library.h: $(O)/bpf/library/%.bpf.o
	@mkdir -p $(@D)
	$(BPFTOOL) gen object $<.stripped $<
	od -An -v -tu1 $<.stripped | sed 's/[0-9]\+/&,/g' >$@

.PHONY: examples
examples: $(EXAMPLE_OBJECTS) $(O)/user/examples/bind
