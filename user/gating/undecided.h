/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the account that tells of the stack walks which could not decide. */
#ifndef PERFGATE_GATING_UNDECIDED_H
#define PERFGATE_GATING_UNDECIDED_H

#include "gating/account.h"
#include "unwind/walker.h"

/* Add its counts to @account, and warn if they are many. */
void undecided_add_to_account(struct account *account, const struct walker *walker,
			      const struct predicates *predicates);

#endif
