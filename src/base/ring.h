/* The newest items of a series, in bounded memory. Items are numbered from 0 for good. */
#ifndef PMUTOP_BASE_RING_H
#define PMUTOP_BASE_RING_H

#include "src/base/alloc.h"

#include <stdint.h>
#include <string.h>

/* Set item_size and capacity; free `items` at the end. */
struct ring {
	void *items;
	size_t item_size, capacity;
	uint64_t end; /* the number of the next item */
};

/* The number of the oldest item that is still there. */
static inline uint64_t ring_start(const struct ring *ring)
{
	return ring->end > ring->capacity ? ring->end - ring->capacity : 0;
}

static inline size_t ring_count(const struct ring *ring)
{
	return (size_t)(ring->end - ring_start(ring));
}

static inline void *ring_at(const struct ring *ring, uint64_t number)
{
	return (char *)ring->items + (size_t)(number % ring->capacity) * ring->item_size;
}

/* The new item holds what the one that it displaces held. */
static inline void *ring_push(struct ring *ring)
{
	if (!ring->items)
		ring->items = alloc_zeroed(ring->capacity, ring->item_size);
	return ring_at(ring, ring->end++);
}

/* Gives a shallow copy of a ring its own items. */
static inline void ring_detach(struct ring *ring)
{
	const void *shared = ring->items;

	if (!shared)
		return;
	ring->items = alloc_zeroed(ring->capacity, ring->item_size);
	memcpy(ring->items, shared, ring_count(ring) * ring->item_size);
}

#endif
