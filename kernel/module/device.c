// SPDX-License-Identifier: GPL-2.0-only
/* perfgate.ko: the sample gate of the patch series, for kernels built without it. */
#include "perfgate.h"

#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

/* The first gate puts a hook on everybody's samples, which is not for everybody to do. */
static int device_open(struct inode *inode, struct file *file)
{
	return perfmon_capable() ? 0 : -EPERM;
}

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct perfgate_bind request;

	if (cmd != PERFGATE_IOC_BIND)
		return -ENOTTY;

	if (copy_from_user(&request, (void __user *)arg, sizeof(request)))
		return -EFAULT;

	return perfgate_bind(&request);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "perfgate",
	.fops = &device_fops,
	.mode = 0666,
};

static int __init perfgate_init(void)
{
	int err = perfgate_hook_init();

	if (err)
		return err;

	err = misc_register(&device);
	if (err)
		perfgate_hook_exit();
	return err;
}
module_init(perfgate_init);

static void __exit perfgate_exit(void)
{
	misc_deregister(&device);
	/* Closed gates are freed by callbacks in this module. */
	rcu_barrier();
	perfgate_hook_exit();
}
module_exit(perfgate_exit);

MODULE_DESCRIPTION("Drop perf samples while a word in a BPF map is above zero");
MODULE_LICENSE("GPL");
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
MODULE_IMPORT_NS(BPF_INTERNAL);
#else
MODULE_IMPORT_NS("BPF_INTERNAL");
#endif
