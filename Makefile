# SPDX-License-Identifier: GPL-2.0-only
VERSION := 0.1.0

include user/arch/toolchain.mk

# O=build/sanitized SANITIZE=1 builds a second copy under ASan and UBSan.
O ?= build$(if $(CROSS_COMPILE),/$(ARCH))
CLANG ?= clang
# The first that runs: Ubuntu's is a script that fails without the running kernel's own package.
BPFTOOL ?= $(shell for tool in bpftool /usr/sbin/bpftool /usr/lib/linux-tools/*/bpftool; do \
	$$tool version >/dev/null 2>&1 && echo $$tool && exit; done; echo bpftool)
PKG_CONFIG ?= pkg-config
# For the tests' programs. Debian's come first, whatever else is on the PATH.
RUSTC ?= $(firstword $(wildcard /usr/bin/rustc) rustc)
GO ?= $(firstword $(wildcard /usr/bin/go) go)
CFLAGS ?= -O2 -g
# The tests and the linters set WERROR. A newer compiler's new warning must not stop a user's build.
WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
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
	@dir=$$(kernel/build --arch $(ARCH)) && ls "$$dir"/arch/$(ARCH)/boot/*Image

clean:
	rm -rf build
