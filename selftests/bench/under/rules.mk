# SPDX-License-Identifier: GPL-2.0-only
.PHONY: check-under
check-under:
	@O=$(O) selftests/bench/under/run
