# SPDX-License-Identifier: GPL-2.0-only
# Not one of "make targets": it needs the headers of the guest that loads it.
STAND_IN_DIR := $(abspath $(O))/stand_in_pmus

.PHONY: stand-in-pmus
stand-in-pmus: $(O)/selftests/targets/stand_in_pmus.ko

# Kbuild writes beside the source, so it gets a copy. Our make's variables are not for it.
$(O)/selftests/targets/stand_in_pmus.ko: selftests/targets/pmus/stand_in_pmus.c
	@mkdir -p $(@D) $(STAND_IN_DIR)
	cp $< $(STAND_IN_DIR)
	echo 'obj-m := stand_in_pmus.o' >$(STAND_IN_DIR)/Kbuild
	dir=$$(selftests/vm/build-dir debian-6.12) && \
		env -i PATH="$$PATH" make -s -C "$$dir" M=$(STAND_IN_DIR) modules
	cp $(STAND_IN_DIR)/$(@F) $@
