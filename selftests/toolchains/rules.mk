# SPDX-License-Identifier: GPL-2.0-only
.PHONY: check-toolchains
check-toolchains:
	@O=$(O) selftests/toolchains/run
