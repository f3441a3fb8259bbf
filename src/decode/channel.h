/* One byte stream of a source: finds its format, then feeds that format's decoder. */
#ifndef PMUTOP_DECODE_CHANNEL_H
#define PMUTOP_DECODE_CHANNEL_H

#include "src/decode/format.h"

struct channel;

/* With a NULL format it is detected. */
struct channel *channel_new(const struct stages *stages, const struct format *format);
void channel_feed(struct channel *channel, const uint8_t *data, size_t size);
void channel_pause(struct channel *channel, enum pause pause);
void channel_free(struct channel *channel); /* takes NULL */

#endif
