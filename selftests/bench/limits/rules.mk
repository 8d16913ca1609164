# SPDX-License-Identifier: GPL-2.0-only
.PHONY: bench-limits
bench-limits: $(O)/perfgate
	@O=$(O) selftests/bench/limits/run
