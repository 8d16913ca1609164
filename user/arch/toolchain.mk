# SPDX-License-Identifier: GPL-2.0-only
# Which architecture to build for, and with what. ARCH chooses the folders named x86 or arm64.
folder_of = $(patsubst aarch64,arm64,$(patsubst x86_64,x86,$(patsubst amd64,x86,$1)))
HOST_ARCH := $(call folder_of,$(shell uname -m))
ARCH := $(HOST_ARCH)
ARCH_ORIGIN := $(origin ARCH)
override ARCH := $(call folder_of,$(ARCH))

ifeq ($(filter x86 arm64,$(ARCH)),)
$(error perfgate does not run on $(ARCH); it runs on x86 (64-bit) and arm64)
endif

CROSS_COMPILE := $(if $(filter $(HOST_ARCH),$(ARCH)),,$(if $(filter x86,$(ARCH)),x86_64,aarch64)-linux-gnu-)
SYSROOT :=
STRIP := $(CROSS_COMPILE)strip

ifneq ($(CROSS_COMPILE),)
CC := $(CROSS_COMPILE)gcc
CXX := $(CROSS_COMPILE)g++
AR := $(CROSS_COMPILE)ar
# It knows only this machine's libraries.
PKG_CONFIG := false

# These goals install the compiler, or need none.
ifneq ($(filter-out deps% deb clean,$(or $(MAKECMDGOALS),all)),)
ifeq ($(shell command -v $(firstword $(CC))),)
$(error no $(CC); install it with 'make ARCH=$(ARCH) deps')
endif
ifeq ($(SYSROOT),)
SYSROOT := $(shell user/packaging/sysroot $(ARCH))
endif
ifeq ($(SYSROOT),)
$(error no libraries for $(ARCH); see above, and docs/install.md)
endif
SYSROOT_FLAGS := --sysroot=$(SYSROOT)
endif
endif
