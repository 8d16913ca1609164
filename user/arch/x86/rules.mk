# SPDX-License-Identifier: GPL-2.0-only
ARCH_LIBRARIES := zydis:Zydis

$(O)/generated/syscall_names.h:
	@mkdir -p $(@D)
	echo '#include <asm/unistd_64.h>' | $(CC) -dM -E - | \
		sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' | sort >$@
	test -s $@
