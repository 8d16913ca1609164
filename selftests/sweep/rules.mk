# SPDX-License-Identifier: GPL-2.0-only
$(O)/selftests/sweep/classify: selftests/sweep/classify.c $(O)/libperfgate.a
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CFLAGS) -Wall $(SANITIZERS) $^ $(USER_LIBS) -o $@
