# SPDX-License-Identifier: GPL-2.0-only
SOAK_SECONDS ?= 600
SOAK_SEED ?= 1
SOAK_KERNEL ?= debian-6.12
SOAK_FILES := $(O)/perfgate $(O)/soak/echo_server $(O)/soak/cluster
SOAK_RUN = selftests/vm/run --kernel $(SOAK_KERNEL) --timeout 7200 -- env O=$(O) selftests/soak/run

.PHONY: soak soak-attach

soak: $(SOAK_FILES)
	$(SOAK_RUN) $(SOAK_SEED) $(SOAK_SECONDS) echo postgres

soak-attach: $(SOAK_FILES)
	$(SOAK_RUN) --attach 100 postgres

$(O)/soak/echo_server: selftests/soak/echo_server.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(CFLAGS) $(WARNINGS) -pthread -o $@ $<

$(O)/soak/cluster:
	@mkdir -p $(@D)
	selftests/deps bench
	selftests/soak/make-cluster $@
