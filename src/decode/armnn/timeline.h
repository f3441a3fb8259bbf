/* Reads Arm NN's timeline messages, in the dialect of 20.02 and in the later one. */
#ifndef PMUTOP_DECODE_ARMNN_TIMELINE_H
#define PMUTOP_DECODE_ARMNN_TIMELINE_H

#include "src/decode/feed.h"
#include "src/wire/armnn_packet.h"

struct timeline;

struct timeline *timeline_new(struct feed *feed);
void timeline_free(struct timeline *timeline);
/* Both set body->is_bad if the packet is damaged. */
void timeline_take_directory(struct timeline *timeline, struct armnn_body *body);
void timeline_take_messages(struct timeline *timeline, struct armnn_body *body);

#endif
