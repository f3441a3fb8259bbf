/* A hash map between 64-bit integers. A zeroed struct is an empty map. The owner bounds it. */
#ifndef PMUTOP_BASE_MAP_H
#define PMUTOP_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uint64_t key;
	uint64_t value;
	bool used;
};

struct map {
	struct map_slot *slots;
	size_t capacity; /* 0 or a power of two */
	size_t count;
};

bool map_get(const struct map *map, uint64_t key, uint64_t *value);
void map_put(struct map *map, uint64_t key, uint64_t value);
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

/* A key for a name. Chain calls through `seed` for a name in several parts; start with 0. */
uint64_t map_hash_text(uint64_t seed, const char *text);

#endif
