# SPDX-License-Identifier: GPL-2.0-only
# page.html is for a recording with windows, and timeline.html for one without.
PAGE := user/viewer/page
FLAME_SCRIPTS := $(addprefix $(PAGE)/,text.js stacks.js flame.js)

$(O)/generated/page.html: $(addprefix $(PAGE)/,assemble page.html page.css) $(FLAME_SCRIPTS) \
		$(addprefix $(PAGE)/,groups.js plot.js overview.js main.js)
	@mkdir -p $(@D)
	$^ >$@

$(O)/generated/timeline.css: $(PAGE)/page.css $(PAGE)/timeline.css
	@mkdir -p $(@D)
	cat $^ >$@

$(O)/generated/timeline.html: $(PAGE)/assemble $(PAGE)/timeline.html $(O)/generated/timeline.css \
		$(FLAME_SCRIPTS) $(PAGE)/strip.js $(PAGE)/timeline.js
	$^ >$@

AS_C_STRING := od -An -v -tu1 | sed -e 's/[0-9]\+/&,/g' -e '$$a 0'

$(O)/generated/%_head.h: $(O)/generated/%.html user/viewer/rules.mk
	sed '/^@DATA@$$/,$$d' $< | $(AS_C_STRING) >$@

$(O)/generated/%_tail.h: $(O)/generated/%.html user/viewer/rules.mk
	sed '1,/^@DATA@$$/d' $< | $(AS_C_STRING) >$@

$(O)/user/viewer/report.o: $(addprefix $(O)/generated/,page_head.h page_tail.h timeline_head.h timeline_tail.h)
