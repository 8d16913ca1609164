# SPDX-License-Identifier: GPL-2.0-only
UNIT_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/unit/*_test.c))

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)

$(O)/selftests/unit/%_test: selftests/unit/%_test.c $(wildcard selftests/unit/*.h selftests/unit/$(ARCH)/*.h) \
		$(O)/libperfgate.a
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) -Iselftests/unit/$(ARCH) $(CFLAGS) -Wall $(SANITIZERS) $< $(O)/libperfgate.a $(USER_LIBS) -o $@
