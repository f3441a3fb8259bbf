/*
 * TFLite Micro's operator lines have no header and no end, and a listing may repeat earlier
 * inferences. This collects them and finds the network that they are passes over.
 */
#ifndef PMUTOP_DECODE_CONSOLE_OPERATORS_H
#define PMUTOP_DECODE_CONSOLE_OPERATORS_H

#include "src/decode/feed.h"

#define OPERATORS_MAX 4096
#define OPERATOR_TAG_SIZE 64
#define NPU_OPERATOR_TAG "ethos-u"

struct operator_line {
	char tag[OPERATOR_TAG_SIZE];
	double ticks;
	bool follows_break; /* other text came before it, so a listing may begin here */
};

/* A zeroed struct is empty. */
struct operators {
	struct operator_line *lines; /* not yet sent */
	size_t count;
	bool is_broken;
	/* The current listing and the one before, as printed. */
	uint64_t listing_hash, previous_hash;
	size_t listing_length, previous_length;
};

void operators_add(struct operators *operators, struct feed *feed, const char *tag, double ticks);
void operators_break(struct operators *operators);
void operators_flush(struct operators *operators, struct feed *feed);
void operators_free(struct operators *operators);

/* Sends one line as a run of the layer at `position` in its network. */
void operator_send(struct feed *feed, size_t position, const struct operator_line *line,
		   const char *unit);

#endif
