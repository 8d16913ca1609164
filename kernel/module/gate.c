// SPDX-License-Identifier: GPL-2.0-only
/* A gate's life, which is that of its descriptor. */
#include "perfgate.h"

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

static void gate_free(struct rcu_head *head)
{
	struct perfgate_gate *gate = container_of(head, struct perfgate_gate, rcu);

	while (gate->bindings) {
		struct perfgate_binding *binding = gate->bindings;

		gate->bindings = binding->next;
		kfree(binding);
	}
	if (gate->map)
		bpf_map_put(gate->map);
	if (gate->task_map)
		bpf_map_put(gate->task_map);
	kfree(gate);
}

static ssize_t gate_read(struct file *file, char __user *buf, size_t count, loff_t *ppos)
{
	u64 dropped = perfgate_hook_dropped(file->private_data);

	if (count < sizeof(dropped))
		return -EINVAL;

	return copy_to_user(buf, &dropped, sizeof(dropped)) ? -EFAULT : (ssize_t)sizeof(dropped);
}

static int gate_release(struct inode *inode, struct file *file)
{
	struct perfgate_gate *gate = file->private_data;

	perfgate_hook_remove(gate);
	call_rcu(&gate->rcu, gate_free);
	return 0;
}

/* Through .owner, a live gate keeps the module loaded. */
static const struct file_operations gate_fops = {
	.owner = THIS_MODULE,
	.read = gate_read,
	.release = gate_release,
};

static int gate_get_maps(struct perfgate_gate *gate, const struct perf_event_sample_gate *arg)
{
	u32 index = arg->index;
	struct bpf_map *map;

	map = perfgate_get_map(arg->map_fd, BPF_MAP_TYPE_ARRAY);
	if (IS_ERR(map))
		return PTR_ERR(map);
	gate->map = map;

	/* An array's values never move, and are aligned to 8 bytes. */
	gate->words.sample_disable = map->ops->map_lookup_elem(map, &index);
	if (!gate->words.sample_disable)
		return -E2BIG;

	if (arg->task_map_fd == -1)
		return 0;

	map = perfgate_get_map(arg->task_map_fd, BPF_MAP_TYPE_TASK_STORAGE);
	if (IS_ERR(map))
		return PTR_ERR(map);
	gate->task_map = map;
	gate->words.task_key = map;
	return 0;
}

/* Return a file that owns a new gate. */
static struct file *gate_create(const struct perf_event_sample_gate *arg)
{
	struct perfgate_gate *gate = kzalloc(sizeof(*gate), GFP_KERNEL_ACCOUNT);
	struct file *file;
	int err;

	if (!gate)
		return ERR_PTR(-ENOMEM);

	gate->words.task_key = gate;
	err = gate_get_maps(gate, arg);
	if (err)
		file = ERR_PTR(err);
	else
		file = anon_inode_getfile("[perf_sample_gate]", &gate_fops, gate, O_RDONLY);
	if (IS_ERR(file))
		gate_free(&gate->rcu);
	return file;
}

static int gate_share(const struct perf_event_sample_gate *arg, u64 event_id)
{
	struct file *file;
	int err;

	if (arg->index || arg->task_map_fd != -1)
		return -EINVAL;

	/* While the file is held, the gate cannot be released. */
	file = fget(arg->map_fd);
	if (!file)
		return -EBADF;

	err = file->f_op == &gate_fops ? perfgate_hook_add(file->private_data, event_id) : -EBADFD;
	fput(file);
	return err;
}

int perfgate_bind(const struct perfgate_bind *request)
{
	struct file *file;
	u64 event_id;
	int fd, err;

	if (request->gate.flags & ~PERF_SAMPLE_GATE_SHARE)
		return -EINVAL;

	err = perfgate_event_id(request->event_fd, &event_id);
	if (err)
		return err;

	if (request->gate.flags & PERF_SAMPLE_GATE_SHARE)
		return gate_share(&request->gate, event_id);

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;

	file = gate_create(&request->gate);
	if (IS_ERR(file)) {
		err = PTR_ERR(file);
		goto err_fd;
	}

	err = perfgate_hook_add(file->private_data, event_id);
	if (err)
		goto err_file;

	fd_install(fd, file);
	return fd;

err_file:
	fput(file);
err_fd:
	put_unused_fd(fd);
	return err;
}
