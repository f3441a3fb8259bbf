/* A 32-bit little-endian target's memory, however it is reached. */
#ifndef PMUTOP_TRANSPORT_PROBE_MEMORY_H
#define PMUTOP_TRANSPORT_PROBE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WORD_SIZE 4

/* Back ends get whole aligned words that lie within the address space. A read is no snapshot. */
struct target_memory {
	bool (*read)(void *context, uint32_t address, uint8_t *out, size_t size);
	bool (*write_word)(void *context, uint32_t address, uint32_t word);
	void *context;
};

/* At any alignment. */
bool memory_read(const struct target_memory *memory, uint32_t address, uint8_t *out, size_t size);
/* These two refuse an address that is not aligned. */
bool memory_read_words(const struct target_memory *memory, uint32_t address, uint32_t *words,
		       size_t count);
bool memory_write_word(const struct target_memory *memory, uint32_t address, uint32_t word);

static inline bool memory_range_fits(uint32_t address, uint64_t size)
{
	return size <= (UINT64_C(1) << 32) - address;
}

#endif
