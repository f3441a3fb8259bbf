/* All decoding for one source: chunks in, events out. No I/O, no clock, no globals. */
#ifndef PMUTOP_DECODE_DECODER_H
#define PMUTOP_DECODE_DECODER_H

#include "src/base/chunk.h"
#include "src/decode/setup.h"

struct decoder;

/* `setup` must outlive the decoder. Counters and layers in its events live as long as it does. */
struct decoder *decoder_new(const struct setup *setup, struct sink sink);
void decoder_feed(struct decoder *decoder, const struct chunk *chunk);
void decoder_free(struct decoder *decoder); /* takes NULL */

#endif
