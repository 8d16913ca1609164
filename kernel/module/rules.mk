# SPDX-License-Identifier: GPL-2.0-only
KDIR ?= /lib/modules/$(shell uname -r)/build
MODULE_FILES := Kbuild kernel/include/perfgate_abi.h $(wildcard kernel/module/*.[ch])
DKMS_SOURCE = $(DESTDIR)/usr/src/perfgate-$(VERSION)

.PHONY: module dkms-source dkms

# Kbuild writes beside the source, so it gets a copy. Our variables are not for it.
module:
	@test -f "$(KDIR)/Makefile" || { \
		echo "no kernel headers in $(KDIR); install linux-headers-$$(uname -r), or set KDIR" >&2; \
		exit 1; }
	@mkdir -p $(O)/module
	@cp -p --parents $(MODULE_FILES) $(O)/module
	env -i PATH="$$PATH" make -C "$(KDIR)" M=$(abspath $(O)/module) $(KFLAGS) modules

dkms-source:
	mkdir -p "$(DKMS_SOURCE)"
	cp --parents $(MODULE_FILES) "$(DKMS_SOURCE)"
	sed 's/@VERSION@/$(VERSION)/' kernel/module/dkms.conf >"$(DKMS_SOURCE)/dkms.conf"

dkms: dkms-source
	dkms install perfgate/$(VERSION)
