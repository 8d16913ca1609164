# SPDX-License-Identifier: GPL-2.0-only
# Users' objects, built as the manual says.
TEST_OBJECTS := $(addprefix $(O)/selftests/targets/,obedient.bpf.o headerless.bpf.o nowhere.bpf.o \
	unverifiable.bpf.o labelling.bpf.o $(notdir $(EXAMPLE_OBJECTS)))

targets: $(TEST_OBJECTS) $(O)/selftests/targets/bind
unit-tests: $(O)/selftests/targets/obedient.bpf.o

$(O)/selftests/targets/%.bpf.o: selftests/targets/bpf/%.bpf.c bpf/include/perfgate.bpf.h
	@mkdir -p $(@D)
	$(BPF_COMPILE)

$(O)/selftests/targets/%.bpf.o: $(O)/bpf/examples/%.bpf.o
	install -D -m 644 $< $@

$(O)/selftests/targets/%.bpf.o: selftests/targets/bpf/faulty.bpf.c bpf/include/perfgate.bpf.h
	@mkdir -p $(@D)
	$(BPF_COMPILE) -DFAULT_$*

$(O)/selftests/targets/bind: $(O)/user/examples/bind
	install -D $< $@
