# SPDX-License-Identifier: GPL-2.0-only
# These scripts install what they need and then call make, so they have no prerequisites here.
.PHONY: test test-arm64 lint demo deps deps-test deps-lint

test:
	@O=$(O) selftests/run

test-arm64:
	@O=$(O:%/arm64=%) selftests/run --arm64

lint demo:
	@O=$(O) selftests/$@

deps:
	@selftests/deps $(if $(CROSS_COMPILE),cross,build)

deps-test deps-lint: deps-%:
	@selftests/deps $*

# How selftests/lint learns the compiler's flags.
print-%:
	$(info $($*))
	@:
