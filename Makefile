# SPDX-License-Identifier: GPL-2.0-only
VERSION := 0.1.0

# O=build/sanitized SANITIZE=1 builds a second copy under ASan and UBSan.
O ?= build
# Chooses the folder under user/arch and under bpf/arch.
ARCH := x86
CLANG ?= clang
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin" command -v bpftool || echo bpftool)
# For the tests' programs. Debian's come first, whatever else is on the PATH.
RUSTC ?= $(firstword $(wildcard /usr/bin/rustc) rustc)
GO ?= $(firstword $(wildcard /usr/bin/go) go)
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)

.DELETE_ON_ERROR:
.PHONY: all kernel clean

all: $(O)/perfgate

include bpf/rules.mk
include user/rules.mk
include user/viewer/rules.mk
include kernel/module/rules.mk
include user/packaging/rules.mk
include $(wildcard selftests/rules.mk selftests/*/rules.mk)

kernel:
	@dir=$$(kernel/build) && echo "$$dir/arch/x86/boot/bzImage"

clean:
	rm -rf build
