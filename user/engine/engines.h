/* SPDX-License-Identifier: GPL-2.0-only */
/* Every engine, in the order that the help and doctor list them. Included repeatedly. */
ENGINE(patch)
ENGINE(module)
ENGINE(bpf)
