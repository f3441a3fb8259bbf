/* The framing of Arm NN's profiling stream: u32 id, u32 length, body. */
#ifndef PMUTOP_WIRE_ARMNN_PACKET_H
#define PMUTOP_WIRE_ARMNN_PACKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARMNN_HEADER_SIZE 8
#define ARMNN_GREETING_SIZE 12       /* a header and the magic, which tells the byte order */
#define ARMNN_BODY_MAX (1024 * 1024) /* Arm NN itself stays below 4096 */

enum armnn_packet_id {
	ARMNN_METADATA = 0x00000000,
	ARMNN_ACK = 0x00010000,
	ARMNN_COUNTER_DIRECTORY = 0x00020000,
	ARMNN_SELECTION = 0x00040000,
	ARMNN_ACTIVATE_TIMELINE = 0x00060000,
	ARMNN_TIMELINE_DIRECTORY = 0x04000000,
	ARMNN_TIMELINE_MESSAGES = 0x04010000,
	ARMNN_PERIODIC_CAPTURE = 0x0C000000,
	ARMNN_JOB_CAPTURE_BEFORE = 0x0C080000,
	ARMNN_JOB_CAPTURE_AFTER = 0x0C090000,
};

/* A body, read with bounds checks: a read outside it gives 0 and sets `is_bad`. */
struct armnn_body {
	const uint8_t *data;
	size_t size;
	bool big_endian, is_bad;
};

uint64_t armnn_read(struct armnn_body *body, uint64_t offset, size_t width);

static inline uint32_t armnn_read32(struct armnn_body *body, uint64_t offset)
{
	return (uint32_t)armnn_read(body, offset, 4);
}

/*
 * A string as u32 size with its NUL, bytes, padding. Copies what fits and gives the offset after
 * it. With `may_be_cut`, one that runs over the body's end is clipped.
 */
uint64_t armnn_read_string(struct armnn_body *body, uint64_t offset, bool may_be_cut, char *text,
			   size_t room);

/* False unless the 12 bytes begin a stream. */
bool armnn_read_greeting(const uint8_t data[ARMNN_GREETING_SIZE], bool *big_endian);

enum armnn_framing {
	ARMNN_INCOMPLETE,
	ARMNN_WHOLE,
	ARMNN_TOO_LONG, /* the stream has no marks, so nothing after this can be read */
};

struct armnn_packet {
	uint32_t id; /* enum armnn_packet_id, or one that we do not know */
	struct armnn_body body;
	size_t size; /* with its header */
};

enum armnn_framing armnn_next_packet(const uint8_t *data, size_t size, bool big_endian,
				     struct armnn_packet *packet);

#define ARMNN_TEXT_SIZE 256

/* One record of the counter directory. It stands for the UIDs uid to max_uid, one per core. */
struct armnn_counter {
	uint16_t uid, max_uid;
	bool is_absolute, is_stepped;
	bool is_running_total; /* 20.02 sends totals for counters that it calls deltas */
	double multiplier;
	char category[ARMNN_TEXT_SIZE], name[ARMNN_TEXT_SIZE], description[ARMNN_TEXT_SIZE];
	char units[ARMNN_TEXT_SIZE], device[ARMNN_TEXT_SIZE], counter_set[ARMNN_TEXT_SIZE];
};

/* Calls `visit` for each counter, but only if the whole directory is sound. False if it is not. */
bool armnn_read_directory(struct armnn_body body,
			  void (*visit)(void *context, const struct armnn_counter *counter),
			  void *context);

#endif
