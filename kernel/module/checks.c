// SPDX-License-Identifier: GPL-2.0-only
/* Which events and maps can make a gate, judged without the kernel's private symbols. */
#include "perfgate.h"

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>

/* The event select and unit mask of "branch instructions retired". */
#define INTEL_RAW_BRANCHES 0x00c4

/* Only the kernel can name an anonymous file, and it gives only events this name. */
static bool is_event_file(const struct file *file)
{
	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       !strcmp(file->f_path.dentry->d_name.name, "[perf_event]");
}

static bool counts_branches(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* On a hybrid CPU the upper half names the PMU. */
	if (attr->type == PERF_TYPE_HARDWARE)
		return (u32)attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	return (attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX) &&
	       (u16)attr->config == INTEL_RAW_BRANCHES;
}

/* No driver says so here, so refuse all that Intel's PEBS or BTS could batch. */
static bool may_batch(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool wakes_by_samples = attr->wakeup_events && !attr->watermark;

	/* AMD's precise events go to IBS, which interrupts for each sample. */
	if (attr->freq || str_has_prefix(event->pmu->name ?: "", "ibs_"))
		return false;
	return (attr->precise_ip && !wakes_by_samples) ||
	       (attr->sample_period == 1 && counts_branches(event));
}

static int check_event(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* What these write does not come from an overflow. */
	if (!is_sampling_event(event) || has_aux(event) || attr->aux_output ||
	    (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT))
		return -EOPNOTSUPP;

	return SOME_PMUS_BATCH && may_batch(event) ? -ETIME : 0;
}

int perfgate_event_id(int event_fd, u64 *id)
{
	struct file *file = fget(event_fd);
	int err = -EBADFD;

	if (!file)
		return -EBADF;

	if (is_event_file(file)) {
		struct perf_event *event = file->private_data;

		*id = event->id;
		err = check_event(event);
	}
	fput(file);
	return err;
}

static bool has_special_fields(const struct bpf_map *map)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	return map_value_has_spin_lock(map) || map_value_has_timer(map) || map_value_has_kptrs(map);
#else
	return !IS_ERR_OR_NULL(map->record);
#endif
}

static int check_map(int fd, const struct bpf_map *map, enum bpf_map_type type)
{
	struct file *file;
	bool readable;

	/* An offloaded map has the type, but no lookup and no values in host memory. */
	if (map->map_type != type || !map->ops->map_lookup_elem)
		return -EBADFD;

	/* Another thread may have put a different file at @fd by now. */
	file = fget(fd);
	if (!file)
		return -EBADF;
	readable = file->private_data == map && (file->f_mode & FMODE_CAN_READ);
	fput(file);
	if (!readable)
		return -EPERM;

	if (has_special_fields(map))
		return -EPROTO;

	return map->value_size < sizeof(atomic_t) ? -EMSGSIZE : 0;
}

struct bpf_map *perfgate_get_map(int fd, enum bpf_map_type type)
{
	struct bpf_map *map = bpf_map_get(fd);
	int err;

	if (IS_ERR(map))
		return PTR_ERR(map) == -EBADF ? map : ERR_PTR(-EBADFD);

	err = check_map(fd, map, type);
	if (!err)
		return map;

	bpf_map_put(map);
	return ERR_PTR(err);
}
