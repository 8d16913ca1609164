# SPDX-License-Identifier: GPL-2.0-only
ARCH_LIBRARIES := zydis:Zydis
