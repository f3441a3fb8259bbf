/* Splits an ITM/DWT byte stream into packets. It needs no sync to begin. */
#ifndef PMUTOP_DECODE_SWO_ITM_PACKETS_H
#define PMUTOP_DECODE_SWO_ITM_PACKETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ITM_PORT_COUNT 256 /* 8 pages of 32 */
#define ITM_PACKET_SIZE_MAX 7

enum itm_kind {
	ITM_SOFTWARE,  /* `source` is the port */
	ITM_HARDWARE,  /* `source` is an enum dwt_source */
	ITM_TIMESTAMP, /* ticks since the one before; `source` is its TC field. Dates what precedes
			  it */
	ITM_OVERFLOW,
	ITM_SYNC,
	ITM_OTHER,  /* global timestamps and extensions */
	ITM_DAMAGE, /* a byte that can start no packet */
};

enum dwt_source {
	DWT_COUNTER_WRAP = 0,
	DWT_EXCEPTION = 1,
	DWT_PC_SAMPLE = 2,
	DWT_PMU_OVERFLOW = 3,
	DWT_DATA_ADDRESS_FIRST = 8, /* even: a PC; odd: an address */
	DWT_DATA_VALUE_FIRST = 16,
	DWT_SOURCE_LIMIT = 24,
};

struct itm_packet {
	uint8_t kind; /* enum itm_kind */
	uint8_t source;
	uint8_t size; /* of a software or hardware packet's value: 1, 2 or 4 */
	uint32_t value;
};

/* A zeroed struct is ready. */
struct itm_parser {
	uint8_t partial[2 * ITM_PACKET_SIZE_MAX];
	uint8_t partial_size;
	uint8_t zeros; /* in a row, just before the next byte */
	uint8_t page;
	uint8_t long_addresses; /* 32-bit data address packets in a row */
};

/* Fills up to `room` packets and gives their number. Moves *data on, to `end` unless room ran out.
 */
size_t itm_parse(struct itm_parser *parser, const uint8_t **data, const uint8_t *end,
		 struct itm_packet *packets, size_t room);

/* How well some bytes read as ITM. */
struct itm_fit {
	size_t packets;
	size_t source_packets; /* software and hardware */
	size_t sources;        /* distinct ones */
	size_t damage;
};

struct itm_fit itm_fit_of(const uint8_t *data, size_t size);

#endif
