# SPDX-License-Identifier: GPL-2.0-only
PAGE_SCRIPTS := $(addprefix user/viewer/page/,text.js stacks.js flame.js plot.js overview.js main.js)
PAGE_SOURCES := user/viewer/page/page.html user/viewer/page/page.css $(PAGE_SCRIPTS)

$(O)/generated/page.html: user/viewer/page/assemble $(PAGE_SOURCES)
	@mkdir -p $(@D)
	$^ >$@

$(O)/generated/page_head.h: PAGE_CUT := /^@DATA@$$/,$$d
$(O)/generated/page_tail.h: PAGE_CUT := 1,/^@DATA@$$/d
$(O)/generated/page_%.h: $(O)/generated/page.html
	sed '$(PAGE_CUT)' $< | od -An -v -tu1 | sed 's/[0-9]\+/&,/g' >$@

$(O)/user/viewer/report.o: $(O)/generated/page_head.h $(O)/generated/page_tail.h
