// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "gate/models.h"
#include "gate/skeleton.h"
#include "probe/points.h"

void points_configure(struct gate *gate)
{
	bpf_program__set_autoload(gate_programs(gate)->progs.perfgate_point, true);
}

const struct bpf_program *points_program(const struct gate *gate)
{
	return gate_programs(gate)->progs.perfgate_point;
}

int points_load_copy(const struct bpf_program *model, struct program_kind kind, __u16 points,
		     __u16 readings)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = kind.attach_type,
		    .attach_btf_id = kind.btf_id);
	size_t count = bpf_program__insn_cnt(model);
	struct bpf_insn *code __free = xzalloc(count * sizeof(*code));

	for (size_t i = 0; i < count; i++) {
		code[i] = bpf_program__insns(model)[i];
		if (code[i].code != (BPF_ALU64 | BPF_MOV | BPF_K))
			continue;
		if (code[i].imm == POINTS_PLACEHOLDER)
			code[i].imm = points;
		else if (code[i].imm == READINGS_PLACEHOLDER)
			code[i].imm = readings;
	}
	model_describe_functions(model, &options);
	return bpf_prog_load(kind.type, bpf_program__name(model), "GPL", code, count, &options);
}

void points_describe(__u16 points, const char *place, FILE *out)
{
	for (int point = 0; point < MAX_POINTS; point++)
		if (points & (1U << point))
			fprintf(out, "%s:%d %s\n", point % 2 ? "to" : "from", point / 2 + 1, place);
}

void call_uses_describe(const struct call_uses *uses, const char *place, FILE *out)
{
	if (uses->gated)
		fprintf(out, "%s\n", place);
	points_describe(uses->entry_points | uses->return_points, place, out);
}
