#include "config.h"

#include "transport/probe/memory.h"

#include "src/base/alloc.h"
#include "src/base/bytes.h"

#include <string.h>

bool memory_read(const struct target_memory *memory, uint32_t address, uint8_t *out, size_t size)
{
	if (!memory_range_fits(address, size))
		return false;
	while (size > 0) {
		const uint32_t skew = address % WORD_SIZE;
		const bool is_partial = skew > 0 || size < WORD_SIZE;
		const size_t part =
			is_partial ? MIN(size, WORD_SIZE - skew) : size - size % WORD_SIZE;
		uint8_t word[WORD_SIZE];

		if (!memory->read(memory->context, address - skew, is_partial ? word : out,
				  is_partial ? WORD_SIZE : part))
			return false;
		if (is_partial)
			memcpy(out, word + skew, part);
		address += (uint32_t)part;
		out += part;
		size -= part;
	}
	return true;
}

bool memory_read_words(const struct target_memory *memory, uint32_t address, uint32_t *words,
		       size_t count)
{
	uint8_t *bytes = (uint8_t *)words;

	if (address % WORD_SIZE || !memory_read(memory, address, bytes, count * WORD_SIZE))
		return false;
	for (size_t i = 0; i < count; i++)
		words[i] = load_le32(bytes + i * WORD_SIZE);
	return true;
}

bool memory_write_word(const struct target_memory *memory, uint32_t address, uint32_t word)
{
	return address % WORD_SIZE == 0 && memory->write_word(memory->context, address, word);
}
