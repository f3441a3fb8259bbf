/*
 * It neither divides nor copies structures, so that no compiler calls a library for it.
 *
 * SPDX-License-Identifier: Apache-2.0
 */
#include "pmutop_target.h"

#define STATUS_SIGNATURE 0xE1A5276Bu
#define INFO_WHOLE_EVENT 0x03000000u /* the first and the last record of its event */
#define INFO_SHAPE_AND_ID 0x0307FFFFu
#define INFO_LOCKED 0x04000000u
#define INFO_VALID 0x08000000u
#define TOGGLE 0x80000000u
#define ID_INITIALISE 0xFF00u
#define ID_CLOCK 0xFF03u
/* A timestamp this little ahead of a later one was taken before an interrupt. */
#define REORDER_TICKS 0x01000000u

#define FRAME_RECORDS 1u
#define FRAME_HEAP 2u
#define FRAME_HEADER_SIZE 4u
#define RECORDS_HEADER_SIZE 12u
#define RECORD_SIZE 16u
#define RECORDS_PER_FRAME 15u
#define BODY_SIZE_MAX (RECORDS_HEADER_SIZE + RECORDS_PER_FRAME * RECORD_SIZE)
#define CRC_SIZE 4u
#define ALLOCATOR_REPORTED 0u

struct record {
	uint32_t timestamp, value1, value2, info;
};

struct recorder_status {
	uint32_t flags, index, written, dumped;
	uint32_t timestamp_wraps, timestamp_hz, last_timestamp;
	uint32_t init_count, signature;
};

struct recorder_info {
	uint32_t version, slot_count;
	const volatile struct record *slots;
	const volatile void *filter;
	const volatile struct recorder_status *status;
};

struct frame {
	size_t size;
	uint8_t bytes[FRAME_HEADER_SIZE + BODY_SIZE_MAX + CRC_SIZE];
};

enum slot_state {
	SLOT_WHOLE,
	SLOT_OVERWRITTEN,
	SLOT_UNTOUCHED, /* it holds an earlier lap: its writer has not begun, or skipped it */
	SLOT_UNFINISHED
};

static void add_word(struct frame *frame, uint32_t word)
{
	for (unsigned shift = 0; shift < 32; shift += 8)
		frame->bytes[frame->size++] = (uint8_t)(word >> shift);
}

static void begin_frame(struct frame *frame, uint8_t type)
{
	frame->bytes[0] = 0xF5;
	frame->bytes[1] = 0x9C;
	frame->bytes[2] = type;
	frame->size = FRAME_HEADER_SIZE;
}

/* Does nothing if no frame was begun. */
static void send_frame(const struct pmutop *pmutop, struct frame *frame)
{
	uint32_t crc = 0xFFFFFFFFu;

	if (frame->size == 0)
		return;
	frame->bytes[3] = (uint8_t)(frame->size - FRAME_HEADER_SIZE);
	for (size_t at = 2; at < frame->size; at++) {
		crc ^= frame->bytes[at];
		for (unsigned bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
	}
	add_word(frame, ~crc);
	pmutop->write(pmutop->context, frame->bytes, frame->size);
	frame->size = 0;
}

static enum slot_state copy_slot(const struct recorder_info *ring, uint32_t index,
				 struct record *copy)
{
	const volatile struct record *slot = &ring->slots[index & (ring->slot_count - 1)];
	uint32_t lap = index;

	copy->timestamp = slot->timestamp;
	copy->value1 = slot->value1;
	copy->value2 = slot->value2;
	copy->info = slot->info;
	if (ring->status->index - index > ring->slot_count)
		return SLOT_OVERWRITTEN;

	const uint32_t info = copy->info;
	const uint32_t torn =
		(copy->timestamp ^ info) | (copy->value1 ^ info) | (copy->value2 ^ info);

	if ((info & (INFO_VALID | INFO_LOCKED)) != INFO_VALID || (torn & TOGGLE))
		return SLOT_UNFINISHED;
	for (uint32_t count = ring->slot_count; count > 1; count >>= 1)
		lap >>= 1;
	return ((info >> 20 ^ lap) & 15) == 0 ? SLOT_WHOLE : SLOT_UNTOUCHED;
}

/* How many of the records from `first` to `end` there are up to the last with this ID; else 0. */
static uint32_t count_through_last(const struct recorder_info *ring, uint32_t first, uint32_t end,
				   uint32_t id)
{
	struct record record;

	for (; end != first; end--)
		if (copy_slot(ring, end - 1, &record) == SLOT_WHOLE &&
		    (record.info & INFO_SHAPE_AND_ID) == (INFO_WHOLE_EVENT | id))
			break;
	return end - first;
}

/* The ring survives a warm reset, and what it holds from before that was sent then. */
static void start_following(struct pmutop *pmutop, const struct recorder_info *ring, uint32_t end)
{
	const uint32_t oldest = end > ring->slot_count ? end - ring->slot_count : 0;
	const uint32_t through_boot = count_through_last(ring, oldest, end, ID_INITIALISE);

	if (through_boot > 0)
		pmutop->next_index = oldest + through_boot - 1;
	else
		pmutop->next_index = ring->status->init_count > 1 ? oldest : 0;
	pmutop->is_following = 1;
}

static uint32_t wraps_at(const struct recorder_info *ring, const struct record *record)
{
	const uint32_t timestamp = (record->timestamp & ~TOGGLE) | (record->info << 3 & TOGGLE);
	const uint32_t wraps = ring->status->timestamp_wraps;
	const uint32_t latest = ring->status->last_timestamp;

	/* Just before a wrap, an interrupt's record may have counted that wrap already. */
	if (timestamp >= 0u - REORDER_TICKS)
		return PMUTOP_UNKNOWN;
	if (timestamp <= latest || timestamp - latest < REORDER_TICKS)
		return wraps;
	return wraps > 0 ? wraps - 1 : PMUTOP_UNKNOWN;
}

static void begin_records(const struct pmutop *pmutop, struct frame *frame, uint32_t hz,
			  uint32_t wraps)
{
	begin_frame(frame, FRAME_RECORDS);
	add_word(frame, pmutop->serial);
	add_word(frame, hz);
	add_word(frame, wraps);
}

static uint32_t send_records(struct pmutop *pmutop, const struct recorder_info *ring, uint32_t end,
			     uint32_t hz, int has_unsent_loss)
{
	const uint32_t first = pmutop->next_index;
	/* The status is not true of records from before a boot or a change of clock. */
	const uint32_t through_boot = count_through_last(ring, first, end, ID_INITIALISE);
	const uint32_t through_clock = count_through_last(ring, first, end, ID_CLOCK);
	uint32_t sent = 0;
	struct record record;
	struct frame frame;

	frame.size = 0;
	for (; pmutop->next_index != end; pmutop->next_index++) {
		const uint32_t position = pmutop->next_index - first;
		const enum slot_state state = copy_slot(ring, pmutop->next_index, &record);

		/* Its writer may only be interrupted, so it is waited for while there is room. */
		if ((state == SLOT_UNTOUCHED || state == SLOT_UNFINISHED) &&
		    end - pmutop->next_index <= ring->slot_count >> 1)
			break;
		if (state == SLOT_UNTOUCHED)
			continue;
		if (state == SLOT_WHOLE) {
			if (frame.size == 0)
				begin_records(pmutop, &frame,
					      position < through_boot || position < through_clock
						      ? 0
						      : hz,
					      position < through_boot ? PMUTOP_UNKNOWN
								      : wraps_at(ring, &record));
			add_word(&frame, record.timestamp);
			add_word(&frame, record.value1);
			add_word(&frame, record.value2);
			add_word(&frame, record.info);
			sent++;
		}
		pmutop->serial++;
		has_unsent_loss = state != SLOT_WHOLE;
		if (has_unsent_loss || frame.size == FRAME_HEADER_SIZE + BODY_SIZE_MAX)
			send_frame(pmutop, &frame);
	}
	if (has_unsent_loss)
		begin_records(pmutop, &frame, 0, PMUTOP_UNKNOWN);
	send_frame(pmutop, &frame);
	return sent;
}

void pmutop_init(struct pmutop *pmutop, const void *recorder_info, pmutop_write_fn *write,
		 void *context)
{
	pmutop->recorder_info = recorder_info;
	pmutop->write = write;
	pmutop->context = context;
	pmutop->next_index = 0;
	pmutop->serial = 0;
	pmutop->is_following = 0;
}

uint32_t pmutop_drain(struct pmutop *pmutop)
{
	const struct recorder_info *ring = (const struct recorder_info *)pmutop->recorder_info;

	if (!ring || ring->status->signature != STATUS_SIGNATURE)
		return 0;

	/* What is recorded from here on waits for the next call, so that this one ends. */
	const uint32_t hz = ring->status->timestamp_hz;
	const uint32_t end = ring->status->index;

	if (!pmutop->is_following)
		start_following(pmutop, ring, end);

	const uint32_t backlog = end - pmutop->next_index;
	const uint32_t lost = backlog > ring->slot_count ? backlog - ring->slot_count : 0;

	pmutop->next_index += lost;
	pmutop->serial += lost;
	return send_records(pmutop, ring, end, hz, lost > 0);
}

void pmutop_report_heap(struct pmutop *pmutop, uint32_t heap, uint32_t used, uint32_t peak,
			uint32_t size)
{
	struct frame frame;

	begin_frame(&frame, FRAME_HEAP);
	add_word(&frame, ALLOCATOR_REPORTED);
	add_word(&frame, heap);
	add_word(&frame, used);
	add_word(&frame, peak);
	add_word(&frame, size);
	send_frame(pmutop, &frame);
}
