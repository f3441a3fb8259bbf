#include "config.h"

#include "src/wire/message.h"

#include "src/base/bytes.h"

#include <zlib.h>

void heap_report_store(uint8_t body[MESSAGE_HEAP_SIZE], const struct heap_report *report)
{
	store_le32(body, report->allocator);
	store_le32(body + 4, report->identity);
	store_le32(body + 8, report->used);
	store_le32(body + 12, report->peak);
	store_le32(body + 16, report->size);
}

struct heap_report heap_report_load(const uint8_t body[MESSAGE_HEAP_SIZE])
{
	return (struct heap_report){ load_le32(body), load_le32(body + 4), load_le32(body + 8),
				     load_le32(body + 12), load_le32(body + 16) };
}

static uint32_t checksum_of(const uint8_t *frame)
{
	return (uint32_t)crc32(0, frame + 2, 2U + frame[3]);
}

enum frame_state frame_check(const uint8_t *data, size_t size)
{
	if ((size > 0 && data[0] != FRAME_MARK_0) || (size > 1 && data[1] != FRAME_MARK_1))
		return FRAME_ABSENT;
	if (size < FRAME_HEADER || size < (size_t)FRAME_OVERHEAD + data[3])
		return FRAME_INCOMPLETE;
	return checksum_of(data) == load_le32(data + FRAME_HEADER + data[3]) ? FRAME_WHOLE
									     : FRAME_DAMAGED;
}

void frame_add(struct buffer *out, enum message_type type, const uint8_t *body, uint8_t size)
{
	uint8_t frame[FRAME_SIZE_MAX] = { FRAME_MARK_0, FRAME_MARK_1, (uint8_t)type, size };

	memcpy(frame + FRAME_HEADER, body, size);
	store_le32(frame + FRAME_HEADER + size, checksum_of(frame));
	buffer_add(out, frame, (size_t)FRAME_OVERHEAD + size);
}
