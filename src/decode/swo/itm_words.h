/* The ITM parser's fast path, for a port that carries records. */
#ifndef PMUTOP_DECODE_SWO_ITM_WORDS_H
#define PMUTOP_DECODE_SWO_ITM_WORDS_H

#include "src/base/bytes.h"
#include "src/decode/swo/itm_packets.h"

#define WORD_PACKET_SIZE 5
#define TIMESTAMP_SIZE_MAX 5

/* What itm_parse_words() read. */
struct itm_words {
	uint32_t count;
	uint32_t timestamps;
	uint32_t first_ticks, ticks; /* of the first timestamp; of all */
};

/*
 * The size of the long local timestamp at `at`, or 0 for any other packet. It has no branch,
 * since no processor can predict where timestamps fall.
 */
static inline size_t peek_timestamp(const uint8_t *at, uint32_t *ticks)
{
	const uint32_t if_timestamp = -(uint32_t)((at[0] & 0xCF) == 0xC0);
	const uint32_t bytes = load_le32(at + 1);
	const uint32_t last_groups = (~bytes & 0x808080) | 0x80000000;
	const uint32_t groups = bytes & (last_groups ^ (last_groups - 1)) & if_timestamp;

	*ticks = (groups & 0x7F) | (groups >> 1 & 0x3F80) | (groups >> 2 & 0x1FC000) |
		 (groups >> 3 & 0xFE00000);
	return ((uint32_t)__builtin_ctz(last_groups) / 8 + 2) & if_timestamp;
}

/*
 * Copies up to `room` (at most 16) of a port's 32-bit writes to `out`, and sums the timestamps
 * before them. Stops at any other packet: give that to itm_parse().
 */
static inline struct itm_words itm_parse_words(struct itm_parser *parser, const uint8_t **data,
					       const uint8_t *end, uint8_t port, uint8_t *out,
					       size_t room)
{
	const uint8_t header = (uint8_t)(port << 3 | 3);
	const uint8_t *at = *data;
	struct itm_words words = { 0 };
	uint32_t word = 0, ticks;

	if (parser->partial_size > 0 || parser->page != port >> 5)
		return words;
	while (words.count < room && end - at >= TIMESTAMP_SIZE_MAX + WORD_PACKET_SIZE) {
		const size_t timestamp_size = peek_timestamp(at, &ticks);

		if (at[timestamp_size] != header)
			break;
		words.first_ticks |= ticks & -(uint32_t)(words.timestamps == 0);
		words.ticks += ticks;
		words.timestamps += timestamp_size > 0;
		word = load_le32(at + timestamp_size + 1);
		store_le32(out + 4 * words.count++, word);
		at += timestamp_size + WORD_PACKET_SIZE;
	}
	if (words.count > 0) {
		parser->zeros = (uint8_t)((word >> 24 == 0) + (word >> 16 == 0) + (word >> 8 == 0) +
					  (word == 0));
		parser->long_addresses = 0;
	}
	*data = at;
	return words;
}

#endif
