// SPDX-License-Identifier: GPL-2.0-only
/* libdw can inflate this too, but with no limit, and the file is the target's to choose. */
#include <lzma.h>

#include "elf/minidebug.h"
#include "util/memory.h"

#define MAX_SIZE (256UL << 20)
#define FIRST_SIZE (64UL << 10)

void minidebug_read(struct minidebug *minidebug, Elf_Scn *section)
{
	lzma_stream stream __cleanup(lzma_end) = LZMA_STREAM_INIT;
	const Elf_Data *data = elf_rawdata(section, NULL);
	lzma_ret status = lzma_stream_decoder(&stream, MAX_SIZE, 0);

	if (!data || !data->d_buf)
		return;
	stream.next_in = data->d_buf;
	stream.avail_in = data->d_size;
	for (size_t size = FIRST_SIZE; status == LZMA_OK && !stream.avail_out && size <= MAX_SIZE;
	     size *= 2) {
		minidebug->bytes = xresize(minidebug->bytes, size);
		stream.next_out = (uint8_t *)minidebug->bytes + stream.total_out;
		stream.avail_out = size - stream.total_out;
		status = lzma_code(&stream, LZMA_FINISH);
	}
	if (status == LZMA_STREAM_END)
		minidebug->elf = elf_memory(minidebug->bytes, stream.total_out);
	if (!minidebug->elf)
		minidebug_free(minidebug);
}

void minidebug_free(struct minidebug *minidebug)
{
	elf_end(minidebug->elf);
	free(minidebug->bytes);
	*minidebug = (struct minidebug){};
}
