# SPDX-License-Identifier: GPL-2.0-only
PREFIX ?= /usr/local
PUBLIC_HEADERS := user/include/perfgate.h bpf/include/perfgate.bpf.h kernel/include/perfgate_abi.h
EXAMPLE_SOURCES := $(wildcard bpf/examples/*.c user/examples/*.c)

.PHONY: install uninstall absolute-prefix deb

# Through the environment, so that no character of a path means anything to the shell.
install uninstall: export prefix_dir = $(PREFIX)
install uninstall: export install_dir = $(DESTDIR)$(PREFIX)
INSTALLED_TOOL := "$$install_dir/bin/perfgate"
INSTALLED_PAGE := "$$install_dir/share/man/man1/perfgate.1"
INSTALLED_COMPLETION := "$$install_dir/share/bash-completion/completions/perfgate"
INSTALLED_INCLUDE := "$$install_dir/include"
INSTALLED_DOC := "$$install_dir/share/doc/perfgate"

# Some shells leave the ~ of PREFIX=~/.local alone, and it would name a directory here.
absolute-prefix:
	@case $$prefix_dir in /* | '') ;; *) \
		echo "PREFIX '$$prefix_dir' is not an absolute path; write it like \$$HOME/.local" >&2; \
		exit 1 ;; esac

install: absolute-prefix $(O)/perfgate
	@install -vD -m 755 $(O)/perfgate $(INSTALLED_TOOL)
	@install -vD -m 644 docs/perfgate.1 $(INSTALLED_PAGE)
	@install -vD -m 644 user/packaging/completion.sh $(INSTALLED_COMPLETION)
	@install -vD -m 644 -t $(INSTALLED_INCLUDE) $(PUBLIC_HEADERS)
	@install -vD -m 644 -t $(INSTALLED_DOC) README.md
	@install -D -m 644 -t $(INSTALLED_DOC)/docs $(wildcard docs/*.md docs/*.png)
	@install -D -m 644 -t $(INSTALLED_DOC)/examples $(EXAMPLE_SOURCES)
	@install -m 644 user/packaging/examples.mk $(INSTALLED_DOC)/examples/Makefile

# Shared directories stay even when empty: the system may have made them.
uninstall: absolute-prefix
	@rm -vf $(INSTALLED_TOOL) $(INSTALLED_PAGE) $(INSTALLED_COMPLETION) \
		$(addprefix $(INSTALLED_INCLUDE)/,$(notdir $(PUBLIC_HEADERS)))
	@rm -rf $(INSTALLED_DOC)

# Unless ARCH names one, Debian on x86 builds for both architectures.
DEB_ALSO_ARM64 = $(and $(filter file,$(ARCH_ORIGIN)),$(filter x86,$(ARCH)),$(shell \
	grep -sx ID=debian /etc/os-release))

deb:
	@user/packaging/deb $(VERSION) $(ARCH) $(O)
	@$(if $(DEB_ALSO_ARM64),user/packaging/deb $(VERSION) arm64 $(O)/arm64)
