// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two PMUs that stand in for hardware in the sample gate selftests. Neither
 * ever overflows.
 *
 * sample_gate_test	claims to batch if attr.config is 1, and allows aux_output
 * sample_gate_aux	claims an AUX area, and counts its pauses and resumptions
 */

#include <linux/module.h>
#include <linux/perf_event.h>

static int test_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	if (event->attr.config > 1)
		return -EINVAL;

	if (event->attr.config)
		event->event_caps |= PERF_EV_CAP_BATCHED;

	return 0;
}

static int test_add(struct perf_event *event, int flags)
{
	return 0;
}

static void test_del(struct perf_event *event, int flags)
{
}

static void test_start_stop(struct perf_event *event, int flags)
{
	if (flags & (PERF_EF_PAUSE | PERF_EF_RESUME))
		local64_inc(&event->count);
}

static void test_read(struct perf_event *event)
{
}

static int test_aux_output_match(struct perf_event *aux_event)
{
	return 1;
}

/* Having this operation is what makes an AUX event. No test maps the area. */
static void *test_setup_aux(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	return NULL;
}

static struct pmu test_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.capabilities = PERF_PMU_CAP_AUX_OUTPUT,
	.event_init = test_event_init,
	.add = test_add,
	.del = test_del,
	.start = test_start_stop,
	.stop = test_start_stop,
	.read = test_read,
	.aux_output_match = test_aux_output_match,
};

static struct pmu aux_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.capabilities = PERF_PMU_CAP_AUX_PAUSE,
	.event_init = test_event_init,
	.add = test_add,
	.del = test_del,
	.start = test_start_stop,
	.stop = test_start_stop,
	.read = test_read,
	.setup_aux = test_setup_aux,
};

static int __init test_pmu_init(void)
{
	int err;

	err = perf_pmu_register(&aux_pmu, "sample_gate_aux", -1);
	if (err)
		return err;

	err = perf_pmu_register(&test_pmu, "sample_gate_test", -1);
	if (err)
		perf_pmu_unregister(&aux_pmu);

	return err;
}
module_init(test_pmu_init);

static void __exit test_pmu_exit(void)
{
	perf_pmu_unregister(&test_pmu);
	perf_pmu_unregister(&aux_pmu);
}
module_exit(test_pmu_exit);

MODULE_DESCRIPTION("Stand-in PMUs for the perf sample gate selftests");
MODULE_LICENSE("GPL");
