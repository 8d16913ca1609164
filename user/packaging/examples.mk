# SPDX-License-Identifier: GPL-2.0-only
# Builds perfgate's installed examples into the current directory: make -f THIS-FILE
CLANG ?= clang
CFLAGS ?= -O2 -g -Wall

# The path may hold spaces, so no rule can name a source.
here := $(shell dirname "$(MAKEFILE_LIST)")
headers := -I"$(here)/../../../../include"
# Debian keeps asm/ in a folder for each architecture, where clang does not look for BPF.
multiarch := $(shell $(CC) -print-multiarch)
arch := $(if $(filter aarch64%,$(shell $(CC) -dumpmachine)),arm64,x86)

.PHONY: all
all:
	for source in "$(here)"/*.bpf.c; do \
		$(CLANG) -target bpf -mcpu=v3 -O2 -g -D__TARGET_ARCH_$(arch) $(headers) \
			-idirafter /usr/include/$(multiarch) -c "$$source" || exit; \
	done
	$(CC) $(CFLAGS) $(headers) "$(here)/bind.c" -lbpf -o bind
