# SPDX-License-Identifier: GPL-2.0-only
# Programs for harm_test.sh. CFLAGS is left out: the tests depend on the shape of their functions.
HARM_OUT := $(O)/selftests/targets
HARM_CC = $(CC) -D_GNU_SOURCE -O2 $(WARNINGS)
HARM_MOVERS := $(addprefix $(HARM_OUT)/mover,_plain _static _hidden)
HARM_VERSIONS := $(addprefix $(HARM_OUT)/version,1 2)
HARM_VERSIONED := $(addprefix selftests/targets/harm/,version.c $(ARCH)/work.S)
HARM := $(HARM_MOVERS) $(HARM_VERSIONS) $(HARM_OUT)/telltale $(HARM_OUT)/libtelltale.so \
	$(HARM_OUT)/audited $(HARM_OUT)/term_counter $(HARM_OUT)/libmover.so

targets: $(HARM)
$(HARM): | $(HARM_OUT)

$(HARM_MOVERS): selftests/targets/harm/mover.c selftests/targets/harm/mover.h
	$(HARM_CC) -DHIDDEN=$(if $(filter %_hidden,$@),1,0) $(if $(filter %_static,$@),-static) -o $@ $<

$(HARM_OUT)/libmover.so: selftests/targets/harm/libmover.c
	$(HARM_CC) -shared -fPIC -o $@ $<

$(HARM_VERSIONS): $(HARM_OUT)/version%: $(HARM_VERSIONED)
	$(HARM_CC) -DVERSION=$* -o $@ $^

$(HARM_OUT)/audited: $(HARM_VERSIONED)
	$(HARM_CC) -DVERSION=1 -Wl,--audit,./libtelltale.so -o $@ $^

$(HARM_OUT)/telltale: selftests/targets/harm/telltale.c
	$(HARM_CC) -static-pie -o $@ $<

$(HARM_OUT)/libtelltale.so: selftests/targets/harm/telltale.c
	$(HARM_CC) -shared -fPIC -o $@ $<

$(HARM_OUT)/term_counter: selftests/targets/harm/term_counter.c
	$(HARM_CC) -o $@ $<
