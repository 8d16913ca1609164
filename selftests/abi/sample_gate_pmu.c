// SPDX-License-Identifier: GPL-2.0-only
/* Batching and AUX events, on the PMUs of test_pmu/sample_gate_test_pmu.c. */
#define _GNU_SOURCE
#include "sample_gate.h"

#define NO_MODULE "the module sample_gate_test_pmu is not loaded"

/* attr.config of the sample_gate_test PMU. */
enum {
	PLAIN,
	BATCHED
};

static bool module_loaded(void)
{
	return pmu_type("sample_gate_test") >= 0;
}

static struct perf_event_attr test_attr(__u64 config)
{
	return sampling_attr(pmu_type("sample_gate_test"), config);
}

/* It has a period, so that it is not refused as a counting event. */
static struct event aux_open(void)
{
	return event_open(sampling_attr(pmu_type("sample_gate_aux"), 0));
}

TEST_F(gate, etime_batched)
{
	if (!module_loaded())
		SKIP(return, NO_MODULE);

	EXPECT_EQ(-ETIME, gate_bind(event_open(test_attr(BATCHED)).fd, &self->maps.arg));
	EXPECT_GE(gate_bind(event_open(test_attr(PLAIN)).fd, &self->maps.arg), 0);
}

TEST_F(gate, eopnotsupp_has_aux_area)
{
	if (!module_loaded())
		SKIP(return, NO_MODULE);

	EXPECT_EQ(-EOPNOTSUPP, gate_bind(aux_open().fd, &self->maps.arg));
}

TEST_F(gate, eopnotsupp_writes_to_aux_area)
{
	struct perf_event_attr attr = test_attr(PLAIN);
	struct event aux;

	if (!module_loaded())
		SKIP(return, NO_MODULE);

	aux = aux_open();
	EXPECT_GE(gate_bind(event_open_on(attr, 0, aux.fd).fd, &self->maps.arg), 0);
	attr.aux_output = 1;
	EXPECT_EQ(-EOPNOTSUPP, gate_bind(event_open_on(attr, 0, aux.fd).fd, &self->maps.arg));
}

/* The bits of attr.aux_action, which older headers call reserved. */
struct aux_action {
	__u32 start_paused : 1, pause : 1, resume : 1, reserved : 29;
};

static struct event aux_action_open(struct event *aux, void (*function)(void),
				    struct aux_action action)
{
	struct perf_event_attr attr = breakpoint_attr();

	attr.bp_addr = (unsigned long)function;
	memcpy((char *)&attr + offsetof(struct perf_event_attr, aux_sample_size) + sizeof(__u32),
	       &action, sizeof(action));
	return event_open_on(attr, 0, aux->fd);
}

/* The AUX event counts its pauses and resumptions. */
TEST_F(gate, dropped_overflow_pauses_and_resumes_aux)
{
	struct event aux, pauser, resumer;
	int pauser_gate, resumer_gate;

	if (!module_loaded())
		SKIP(return, NO_MODULE);

	aux = aux_open();
	event_ioctl(&aux, PERF_EVENT_IOC_DISABLE, 0);
	pauser = aux_action_open(&aux, spot, (struct aux_action){ .pause = 1 });
	resumer = aux_action_open(&aux, other_spot, (struct aux_action){ .resume = 1 });
	pauser_gate = gate_new(&pauser, &self->maps.arg);
	resumer_gate = gate_new(&resumer, &self->maps.arg);
	event_ioctl(&aux, PERF_EVENT_IOC_ENABLE, 0);

	for (int round = 0; round < 3; round++) {
		hit(1);
		EXPECT_EQ(2 * round + 1, event_count(&aux));
		other_spot();
		EXPECT_EQ(2 * round + 2, event_count(&aux));
	}
	EXPECT_EQ(0, event_drain(&pauser) + event_drain(&resumer));
	EXPECT_EQ(3, dropped(pauser_gate));
	EXPECT_EQ(3, dropped(resumer_gate));
}

TEST_HARNESS_MAIN
