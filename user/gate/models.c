// SPDX-License-Identifier: GPL-2.0-only
/* Before version 1.6, libbpf shows a program's func_info only to the handler of its section. */
#include <string.h>

#include "gate/models.h"
#include "util/list.h"

struct model {
	char *name;
	void *functions;
	uint32_t nr_functions, record_size;
	int btf;
};

/* As each was last loaded. A process has one gate at a time. */
static struct {
	struct model *items;
	size_t count;
} models;

static struct model *model_of(const struct bpf_program *program)
{
	for (size_t i = 0; i < models.count; i++)
		if (!strcmp(models.items[i].name, bpf_program__name(program)))
			return &models.items[i];
	list_add(&models, (struct model){ .name = xstrdup(bpf_program__name(program)) });
	return &models.items[models.count - 1];
}

static int remember(struct bpf_program *program, struct bpf_prog_load_opts *options,
		    long cookie __maybe_unused)
{
	size_t size = (size_t)options->func_info_cnt * options->func_info_rec_size;
	struct model *model = model_of(program);

	if (!size)
		return 0;
	model->functions = memcpy(xresize(model->functions, size), options->func_info, size);
	model->nr_functions = options->func_info_cnt;
	model->record_size = options->func_info_rec_size;
	model->btf = (int)options->prog_btf_fd;
	return 0;
}

void models_register(void)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, options, .prog_prepare_load_fn = remember);
	static bool registered;

	if (!registered)
		registered = libbpf_register_prog_handler("model", BPF_PROG_TYPE_KPROBE, 0,
							  &options) >= 0;
}

void model_describe_functions(const struct bpf_program *program, struct bpf_prog_load_opts *options)
{
	const struct model *model = model_of(program);

	options->prog_btf_fd = model->btf;
	options->func_info = model->functions;
	options->func_info_cnt = model->nr_functions;
	options->func_info_rec_size = model->record_size;
}
