// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <string.h>
#include <sys/param.h>

#include "arch/arguments.h"
#include "gate/bpf_support.h"
#include "probe/arguments.h"

#define WORD sizeof(uint64_t)

static struct formula just(struct step step)
{
	return (struct formula){ .nr_steps = 1, .steps = { step } };
}

static struct step word_of_array(size_t index)
{
	return (struct step){ STEP_ADD_WORD, 1, (int32_t)(index * WORD) };
}

static void give_type(struct formula *formula, uint16_t size, bool is_signed)
{
	formula->steps[formula->nr_steps++] =
		(struct step){ is_signed ? STEP_SIGN_EXTEND : STEP_ZERO_EXTEND, size, 0 };
}

static void begin_call(struct arguments *arguments, const char *name, bool at_return)
{
	*arguments = (struct arguments){
		.why_none = at_return
				    ? "they are gone by then: read them at its entry, or use retval"
				    : NULL,
		.why_no_retval =
			"a call has it only at its end, a point that is written with %return",
		.memory = MEMORY_USER,
	};
	snprintf(arguments->place, sizeof(arguments->place), "the %s of %s",
		 at_return ? "return" : "entry", name);
	if (at_return)
		arguments->retval = just(arch_return_value());
}

static void begin_point(struct arguments *arguments, const char *kind, const char *name)
{
	*arguments =
		(struct arguments){ .why_no_retval = "it is not a call; use arg0, arg1 and so on",
				    .memory = MEMORY_USER };
	snprintf(arguments->place, sizeof(arguments->place), "the %s %s", kind, name);
}

void arguments_of_function(struct arguments *arguments, const char *name, bool at_return)
{
	begin_call(arguments, name, at_return);
	for (; !at_return && arguments->count < NR_REGISTER_ARGUMENTS; arguments->count++)
		arguments->items[arguments->count] = just(arch_function_argument(arguments->count));
}

void arguments_of_usdt(struct arguments *arguments, const struct image *image,
		       const struct usdt *usdt)
{
	begin_point(arguments, "USDT probe", usdt->name);
	arguments->count = usdt_read_arguments(image, usdt, arguments->items);
}

/* The context is the thread's saved registers, which keep the arguments until it returns. */
void arguments_of_syscall(struct arguments *arguments, const char *name, bool at_return)
{
	begin_call(arguments, name, at_return);
	for (; arguments->count < NR_REGISTER_ARGUMENTS; arguments->count++)
		arguments->items[arguments->count] = just(arch_syscall_argument(arguments->count));
	if (at_return)
		give_type(&arguments->retval, WORD, true);
}

static unsigned int memory_in_kernel(void)
{
	/* The probe may fire in an interrupt. */
	return MEMORY_KERNEL |
	       (version_reads_user_in_interrupts(kernel_version()) ? MEMORY_USER : 0);
}

/* The prototype behind the function, or the typedef of a pointer to one, that is called @name. */
static const struct btf_type *find_prototype(const struct btf *btf, const char *name, int kind)
{
	int id = btf ? btf__find_by_name_kind(btf, name, kind) : -1;
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, id) : NULL;

	while (type && (btf_is_func(type) || btf_is_typedef(type) || btf_is_ptr(type)))
		type = btf__type_by_id(btf, type->type);
	return type && btf_is_func_proto(type) ? type : NULL;
}

/* With no steps if the type is void, or does not fit in one word. */
static struct formula typed(const struct btf *btf, uint32_t id, struct step fetch)
{
	int resolved = btf__resolve_type(btf, id);
	int64_t size = btf__resolve_size(btf, id);
	struct formula formula = just(fetch);
	const struct btf_type *type;

	if (resolved <= 0 || size <= 0 || size > (int64_t)WORD)
		return (struct formula){};
	type = btf__type_by_id(btf, resolved);
	give_type(&formula, size,
		  btf_is_int(type) ? btf_int_encoding(type) & BTF_INT_SIGNED
				   : btf_is_any_enum(type) && btf_kflag(type));
	return formula;
}

/* A structure that is passed by value may take two. */
static size_t words_in(const struct btf *btf, uint32_t id)
{
	int64_t size = btf__resolve_size(btf, id);

	return size > 0 ? howmany(size, WORD) : 1;
}

void arguments_of_kernel_function(struct arguments *arguments, const struct btf *btf,
				  const char *name, bool at_return, bool by_kprobe)
{
	const struct btf_type *prototype = find_prototype(btf, name, BTF_KIND_FUNC);
	size_t word = 0;

	arguments_of_function(arguments, name, at_return);
	arguments->memory = memory_in_kernel();
	/* Then only a kprobe can attach. */
	if (!prototype)
		return;
	arguments->count = 0;
	for (size_t i = 0; i < btf_vlen(prototype); i++) {
		uint32_t type = btf_params(prototype)[i].type;

		if (!at_return && word < NR_REGISTER_ARGUMENTS)
			arguments->items[arguments->count++] = typed(
				btf, type,
				by_kprobe ? arch_function_argument(word) : word_of_array(word));
		word += words_in(btf, type);
	}
	if (!at_return)
		return;
	arguments->retval =
		typed(btf, prototype->type, by_kprobe ? arch_return_value() : word_of_array(word));
	arguments->why_no_retval = "it returns no number or pointer; choose another point";
}

void arguments_of_tracepoint(struct arguments *arguments, const struct btf *btf, const char *name)
{
	char *type_name __free = xformat("btf_trace_%s", strchr(name, ':') + 1);
	const struct btf_type *prototype = find_prototype(btf, type_name, BTF_KIND_TYPEDEF);

	begin_point(arguments, "tracepoint", name);
	arguments->memory = memory_in_kernel();
	if (!prototype)
		arguments->why_none =
			"the kernel's own BTF does not list them, as for a module's; use kernel:FUNC";
	/* The first parameter is the handler's own. */
	for (size_t i = 1; prototype && i < btf_vlen(prototype) && i <= MAX_USDT_ARGUMENTS; i++)
		arguments->items[arguments->count++] =
			typed(btf, btf_params(prototype)[i].type, word_of_array(i - 1));
}
