# SPDX-License-Identifier: GPL-2.0-only
# One Go program, linked in several ways.
SHOP := $(addprefix selftests/targets/go/,shop.go serve.go)
SHOP_CGO := $(SHOP) $(addprefix selftests/targets/go/,cgo.go callback.go)
GO_BUILD = GOCACHE=$(abspath $(O))/selftests/go-cache $(GO_FOR_ARCH) $(GO) build -o $@

TARGETS += $(addprefix $(TARGETS_OUT)/,go_shop go_shop_stripped go_shop_cgo go_shop_pie go_tiny)

$(TARGETS_OUT)/go_shop: $(SHOP) | $(TARGETS_OUT)
	$(GO_BUILD) $^

$(TARGETS_OUT)/go_shop_stripped: $(SHOP) | $(TARGETS_OUT)/go_shop
	$(GO_BUILD) -ldflags='-s -w' $^

$(TARGETS_OUT)/go_shop_cgo: $(SHOP_CGO) | $(TARGETS_OUT)
	CGO_ENABLED=1 $(GO_BUILD) -ldflags=-w $^

# The hardest to read: .gopclntab is merged into another section, and lld leaves pointers zero.
$(TARGETS_OUT)/go_shop_pie: $(SHOP_CGO) | $(TARGETS_OUT)
	CGO_ENABLED=1 $(GO_BUILD) -buildmode=pie \
		-ldflags='-s -w -extldflags "-fuse-ld=lld $(CROSS_LINKERS)"' $^

$(TARGETS_OUT)/go_tiny: selftests/targets/go/tiny.S selftests/targets/go/$(ARCH)/tiny_code.S | $(TARGETS_OUT)
	$(CC) -Iselftests/targets/go/$(ARCH) -nostdlib -static-pie -s \
		-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=4096,--build-id=none -o $@ $<

$(O)/selftests/unit/gopclntab_test: | $(TARGETS_OUT)/go_tiny
