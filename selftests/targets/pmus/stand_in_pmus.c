// SPDX-License-Identifier: GPL-2.0-only
/*
 * PMUs with the names and the sysfs files of hardware that no guest has. They accept every
 * event, with branch records too, and never count.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

PMU_FORMAT_ATTR(event, "config:0-7");
/* Like most of Intel's named events, it carries a period of its own. */
PMU_EVENT_ATTR_STRING(l3_miss, l3_miss, "event=0xd1,period=100003");

static struct attribute *formats[] = { &format_attr_event.attr, NULL };
static struct attribute *events[] = { &l3_miss.attr.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group event_group = { .name = "events", .attrs = events };
static const struct attribute_group *core_groups[] = { &format_group, &event_group, NULL };
static const struct attribute_group *other_groups[] = { &format_group, NULL };

static int init_event(struct perf_event *event)
{
	/* The kernel offers the generic events to the PMU of the raw ones. */
	if (event->attr.type == PERF_TYPE_HARDWARE && event->pmu->type == PERF_TYPE_RAW)
		return 0;
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static int add_event(struct perf_event *event, int flags)
{
	return 0;
}

static void change_event(struct perf_event *event, int flags)
{
}

static void read_event(struct perf_event *event)
{
}

#define STAND_IN(pmu_name, pmu_type, groups)                                                      \
	{                                                                                         \
		.module = THIS_MODULE, .name = pmu_name, .type = pmu_type, .attr_groups = groups, \
		.task_ctx_nr = perf_hw_context, .event_init = init_event, .add = add_event,       \
		.del = change_event, .start = change_event, .stop = change_event,                 \
		.read = read_event,                                                               \
	}

static struct pmu pmus[] = {
	STAND_IN("cpu", PERF_TYPE_RAW, core_groups),
	STAND_IN("ibs_op", -1, other_groups),
};

static void unregister_first(size_t count)
{
	while (count)
		perf_pmu_unregister(&pmus[--count]);
}

static int __init stand_ins_init(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		int err = perf_pmu_register(&pmus[i], pmus[i].name, pmus[i].type);

		if (err) {
			unregister_first(i);
			return err;
		}
	}
	return 0;
}
module_init(stand_ins_init);

static void __exit stand_ins_exit(void)
{
	unregister_first(ARRAY_SIZE(pmus));
}
module_exit(stand_ins_exit);

MODULE_DESCRIPTION("Stand-ins for Intel's and AMD's PMUs, for perfgate's tests");
MODULE_LICENSE("GPL");
