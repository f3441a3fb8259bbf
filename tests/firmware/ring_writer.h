/* A minimal writer of the Event Recorder's ring, for one thread. It also runs on the host. */
#ifndef PMUTOP_TESTS_FIRMWARE_RING_WRITER_H
#define PMUTOP_TESTS_FIRMWARE_RING_WRITER_H

#include "src/wire/ring_record.h"

#include <stddef.h>

struct writer_status {
	uint8_t is_running, context;
	uint16_t crc;
	uint32_t index, written, dumped, wraps, hz, last_timestamp, init_count, signature;
};

/* The layout of EventRecorderInfo. */
struct ring_writer {
	uint8_t type, reserved;
	uint16_t version;
	uint32_t slot_count;
	volatile uint32_t *slots; /* four words each */
	const void *filter;
	volatile struct writer_status *status;
	uint32_t timestamp_source;
};

#define WRITER_SIGNATURE UINT32_C(0xE1A5276B)

static inline volatile uint32_t *writer_slot(const struct ring_writer *ring, uint32_t index)
{
	return ring->slots + (size_t)(index % ring->slot_count) * 4;
}

static inline void writer_fill(const struct ring_writer *ring, uint32_t index,
			       struct ring_record record)
{
	volatile uint32_t *slot = writer_slot(ring, index);
	uint8_t bytes[RING_RECORD_SIZE];

	ring_record_store(bytes, &record, index / ring->slot_count);
	slot[3] |= INFO_LOCKED;
	for (size_t word = 0; word < 4; word++)
		slot[word] = load_le32(bytes + 4 * word);
}

static inline void writer_add(const struct ring_writer *ring, struct ring_record record)
{
	const uint32_t previous = ring->status->last_timestamp;

	writer_fill(ring, ring->status->index++, record);
	ring->status->last_timestamp = record.timestamp;
	ring->status->wraps += record.timestamp < previous;
}

static inline void writer_record2(const struct ring_writer *ring, uint32_t timestamp, uint32_t id,
				  uint32_t value1, uint32_t value2)
{
	writer_add(ring,
		   (struct ring_record){ timestamp, value1, value2, id | INFO_FIRST | INFO_LAST });
}

/* An event of two or more pairs of words. */
static inline void writer_record_pairs(const struct ring_writer *ring, uint32_t timestamp,
				       uint32_t id, const uint32_t (*pairs)[2], uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t later = i + 1 < count ? 0xFF00 | i : INFO_LAST | 0x0800 | i;

		writer_add(ring, (struct ring_record){ timestamp, pairs[i][0], pairs[i][1],
						       i == 0 ? INFO_FIRST | id : later });
	}
}

/* Keeps what the ring holds, as after a warm reset. */
static inline void writer_initialise(const struct ring_writer *ring, uint32_t hz)
{
	volatile struct writer_status *status = ring->status;
	uint16_t crc = 0xFFFF;

	for (size_t bit = 0; bit < 8 * sizeof(*ring); bit++) {
		const int in = ((const uint8_t *)ring)[bit / 8] >> (7 - bit % 8);

		crc = (uint16_t)(crc << 1 ^ ((crc >> 15 ^ in) & 1 ? 0x1021 : 0));
	}
	status->crc = crc;
	status->is_running = 1;
	status->wraps = 0;
	status->last_timestamp = 0;
	status->hz = hz;
	status->init_count++;
	status->signature = WRITER_SIGNATURE;
	writer_record2(ring, 0, ID_INITIALISE, status->init_count, hz);
}

#endif
