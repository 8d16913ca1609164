# SPDX-License-Identifier: GPL-2.0-only
SWEEP_OUT := $(O)/selftests/bench/sweep
SWEEP_TRACERS := $(SWEEP_OUT)/called $(SWEEP_OUT)/count_calls

.PHONY: sweep
sweep: $(O)/perfgate $(SWEEP_OUT)/classify $(SWEEP_TRACERS)
	@O=$(O) selftests/bench/sweep/run

$(SWEEP_OUT)/classify: selftests/bench/sweep/classify.c $(O)/libperfgate.a
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CFLAGS) $(WARNINGS) $(SANITIZERS) $^ $(USER_LIBS) -o $@

$(SWEEP_TRACERS): $(SWEEP_OUT)/%: selftests/bench/sweep/%.c $(addprefix selftests/bench/sweep/tracer.,c h)
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(CFLAGS) $(WARNINGS) $(filter %.c,$^) -o $@
