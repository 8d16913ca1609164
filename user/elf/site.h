/* SPDX-License-Identifier: GPL-2.0-only */
/* A place for a probe, and what the probe does there. */
#ifndef PERFGATE_ELF_SITE_H
#define PERFGATE_ELF_SITE_H

#include "bpf/shared/probes.h"
#include "elf/image.h"

struct site {
	const struct image *image;
	uint64_t address;
	/* Bits of enum probe_action. */
	unsigned int actions;
};

struct sites {
	struct site *items;
	size_t count;
};

static inline void sites_add(struct sites *sites, const struct image *image, uint64_t address,
			     unsigned int actions)
{
	list_add(sites, (struct site){ image, address, actions });
}

static inline bool sites_contain(const struct sites *sites, const struct image *image,
				 uint64_t address)
{
	for (size_t i = 0; i < sites->count; i++)
		if (sites->items[i].address == address && sites->items[i].image == image)
			return true;
	return false;
}

static inline void sites_free(struct sites *sites)
{
	free(sites->items);
	*sites = (struct sites){};
}

#endif
