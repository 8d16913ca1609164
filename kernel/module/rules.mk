# SPDX-License-Identifier: GPL-2.0-only
KDIR ?= /lib/modules/$(shell uname -r)/build
MODULE_FILES := Kbuild kernel/include/perfgate_abi.h \
	$(wildcard kernel/module/*.[ch] kernel/module/arch/*/*.h)
DKMS_SOURCE = $(DESTDIR)/usr/src/perfgate-$(VERSION)

.PHONY: module dkms-source dkms dkms-uninstall

# Kbuild writes beside the source, so it gets a copy. Our variables are not for it.
module:
	@test -f "$(KDIR)/Makefile" || { \
		echo "no kernel headers in $(KDIR); install linux-headers-$$(uname -r), or set KDIR" >&2; \
		exit 1; }
	@test $(words $(abspath $(O))) -eq 1 || { \
		echo "Kbuild cannot build in a path with a space; set O=/tmp/perfgate, or use 'make dkms'" >&2; \
		exit 1; }
	@mkdir -p $(O)/module
	@cp -p --parents $(MODULE_FILES) $(O)/module
	env -i PATH="$$PATH" make -C "$(KDIR)" M=$(abspath $(O)/module) \
		$(if $(CROSS_COMPILE),ARCH=$(ARCH) CROSS_COMPILE=$(CROSS_COMPILE)) $(KFLAGS) modules

dkms-source:
	mkdir -p "$(DKMS_SOURCE)"
	cp --parents $(MODULE_FILES) "$(DKMS_SOURCE)"
	sed 's/#MODULE_VERSION#/$(VERSION)/' kernel/module/dkms.conf >"$(DKMS_SOURCE)/dkms.conf"

dkms: dkms-source
	dkms install perfgate/$(VERSION)

dkms-uninstall:
	test -z "$$(dkms status perfgate/$(VERSION))" || dkms remove --all perfgate/$(VERSION)
	rm -rf "$(DKMS_SOURCE)"
