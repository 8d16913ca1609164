// SPDX-License-Identifier: GPL-2.0-only
/* Leaves marks inside outer() and outside it, and takes page faults in a PLT entry. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "../names/mark.h"

#define PAGE_SIZE 4096

/* At a fixed address, a library function's address is that of its PLT entry. */
size_t (*plt_entry)(const char *) = strlen;

/* It has its page to itself, so that nothing brings the PLT back before the call. */
__attribute__((noipa, section("alone"), aligned(PAGE_SIZE))) static void fault_in_plt(void)
{
	madvise((void *)((uintptr_t)plt_entry & -PAGE_SIZE), PAGE_SIZE, MADV_DONTNEED);
	plt_entry("");
}

asm(".pushsection alone, 1, \"ax\"; .balign 4096; .popsection");

/* Only unwind data can describe what lies behind an indirect jump. */
__attribute__((noipa)) static void middle(char label, int count)
{
	void *place = count ? &&work : &&done;

	asm("" : "+r"(place));
	goto *place;
work:
#ifdef DAMAGED
	/* DW_CFA_restore_state, with none remembered. */
	asm volatile(".cfi_escape 0x0b");
#endif
#ifdef DWARF_SP
	/* As code that switches stacks does; then an expression for the CFA, and back to sp. */
	asm volatile(".cfi_signal_frame; .cfi_escape 0x0f, 3, 0x70 + " DWARF_SP ", 0x30, 0x06;"
		     ".cfi_def_cfa_register " DWARF_SP);
#endif
	while (count--)
		mark(label);
	fault_in_plt();
done:
	asm volatile("");
}

__attribute__((noipa)) static void outer(void)
{
	middle('b', 3);
	middle('c', 4);
}

int main(void)
{
	printf("%lx\n", (uintptr_t)plt_entry);
	middle('a', 2);
	outer();
	return 0;
}
