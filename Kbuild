# SPDX-License-Identifier: GPL-2.0-only
obj-m := perfgate.o
perfgate-y := $(addprefix kernel/module/,checks.o device.o gate.o hook.o)
ccflags-y := -I$(src)/kernel/include -I$(src)/kernel/module/arch/$(SRCARCH)

# "make clean" reads no configuration.
ifeq ($(CONFIG_MODULES):$(CONFIG_X86_64)$(CONFIG_ARM64),y:)
$(error perfgate knows which events batch their samples only on x86-64 and arm64; use the patch series)
endif
