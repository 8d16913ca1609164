# SPDX-License-Identifier: GPL-2.0-only
obj-m := perfgate.o
perfgate-y := $(addprefix kernel/module/,checks.o device.o gate.o hook.o)
ccflags-y := -I$(src)/kernel/include
