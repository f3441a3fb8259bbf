/* One 16-byte slot of the Event Recorder's ring: u32 timestamp, value 1, value 2, info. */
#ifndef PMUTOP_WIRE_RING_RECORD_H
#define PMUTOP_WIRE_RING_RECORD_H

#include "src/base/bytes.h"

#include <stdbool.h>

#define RING_RECORD_SIZE 16

#define INFO_IRQ UINT32_C(0x00080000)
#define INFO_FIRST UINT32_C(0x01000000)
#define INFO_LAST UINT32_C(0x02000000)
#define INFO_LOCKED UINT32_C(0x04000000)
#define INFO_VALID UINT32_C(0x08000000)
/* Bit 31 of every word. The true top bits of the other three words are info bits 28 to 30. */
#define RECORD_TOGGLE UINT32_C(0x80000000)

enum recorder_id {
	ID_STDOUT = 0xFE00,
	ID_INITIALISE = 0xFF00, /* restart count, frequency */
	ID_START = 0xFF01,
	ID_STOP = 0xFF02,
	ID_CLOCK = 0xFF03, /* frequency */
};

/* A timestamp this little behind the one before was overtaken by an interrupt: it is no wrap. */
#define REORDER_TICKS (UINT32_C(1) << 24)

struct ring_record {
	uint32_t timestamp, value1, value2, info;
};

/* False if the slot is empty, being written or torn. */
static inline bool ring_record_parse(const uint8_t *bytes, struct ring_record *record)
{
	const uint32_t timestamp = load_le32(bytes), value1 = load_le32(bytes + 4);
	const uint32_t value2 = load_le32(bytes + 8), info = load_le32(bytes + 12);

	record->timestamp = (timestamp & ~RECORD_TOGGLE) | (info << 3 & RECORD_TOGGLE);
	record->value1 = (value1 & ~RECORD_TOGGLE) | (info << 2 & RECORD_TOGGLE);
	record->value2 = (value2 & ~RECORD_TOGGLE) | (info << 1 & RECORD_TOGGLE);
	record->info = info;
	return (info & (INFO_VALID | INFO_LOCKED)) == INFO_VALID &&
	       (((timestamp ^ info) | (value1 ^ info) | (value2 ^ info)) & RECORD_TOGGLE) == 0;
}

/* Stores a record as the recorder does in `lap`. Only bits 0 to 19, 24 and 25 of info count. */
static inline void ring_record_store(uint8_t *bytes, const struct ring_record *record, uint32_t lap)
{
	const uint32_t toggle = lap % 2 == 0 ? RECORD_TOGGLE : 0;
	const uint32_t top_bits = (record->timestamp & RECORD_TOGGLE) >> 3 |
				  (record->value1 & RECORD_TOGGLE) >> 2 |
				  (record->value2 & RECORD_TOGGLE) >> 1;

	store_le32(bytes, (record->timestamp & ~RECORD_TOGGLE) | toggle);
	store_le32(bytes + 4, (record->value1 & ~RECORD_TOGGLE) | toggle);
	store_le32(bytes + 8, (record->value2 & ~RECORD_TOGGLE) | toggle);
	store_le32(bytes + 12,
		   (record->info & 0x030FFFFF) | lap % 16 << 20 | INFO_VALID | top_bits | toggle);
}

/* (record index / ring size) mod 16 */
static inline uint32_t ring_record_lap(const struct ring_record *record)
{
	return record->info >> 20 & 15;
}

/* The length of a one-record event (0 means 8), else the context of a longer one. */
static inline uint32_t ring_record_tag(const struct ring_record *record)
{
	return record->info >> 16 & 7;
}

/* Whether the record is the whole of an event with this ID. */
static inline bool ring_record_is(const struct ring_record *record, enum recorder_id id)
{
	return (record->info & (INFO_FIRST | INFO_LAST | 0x7FFFF)) == (INFO_FIRST | INFO_LAST | id);
}

#endif
