# SPDX-License-Identifier: GPL-2.0-only
# page.html is for a recording with windows, and timeline.html for one without.
PAGE := user/viewer/page
PAGE_FRAME := $(PAGE)/assemble $(PAGE)/frame.html
SHARED_SCRIPTS := $(addprefix $(PAGE)/,text.js controls.js address.js stacks.js flame.js \
	difference.js comparison.js framing.js)

$(O)/generated/page.html: $(PAGE_FRAME) $(PAGE)/page.html $(PAGE)/page.css $(SHARED_SCRIPTS) \
		$(addprefix $(PAGE)/,groups.js selection.js plot.js overview.js nothing.js \
		details.js list.js graphs.js main.js)
	@mkdir -p $(@D)
	$^ >$@

$(O)/generated/timeline.css: $(PAGE)/page.css $(PAGE)/timeline.css
	@mkdir -p $(@D)
	cat $^ >$@

$(O)/generated/timeline.html: $(PAGE_FRAME) $(PAGE)/timeline.html $(O)/generated/timeline.css \
		$(SHARED_SCRIPTS) $(PAGE)/strip.js $(PAGE)/timeline.js
	$^ >$@

AS_C_STRING := od -An -v -tu1 | sed -e 's/[0-9]\+/&,/g' -e '$$a 0'

$(O)/generated/%_head.h: $(O)/generated/%.html user/viewer/rules.mk
	sed '/^@DATA@$$/,$$d' $< | $(AS_C_STRING) >$@

$(O)/generated/%_tail.h: $(O)/generated/%.html user/viewer/rules.mk
	sed '1,/^@DATA@$$/d' $< | $(AS_C_STRING) >$@

$(O)/user/viewer/report.o: $(addprefix $(O)/generated/,page_head.h page_tail.h timeline_head.h timeline_tail.h)
