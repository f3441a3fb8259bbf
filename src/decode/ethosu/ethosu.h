/* Turns the readings of Arm's EthosUMonitor into samples and NPU runs. */
#ifndef PMUTOP_DECODE_ETHOSU_ETHOSU_H
#define PMUTOP_DECODE_ETHOSU_ETHOSU_H

#include "src/decode/feed.h"

struct pmu_slot {
	uint32_t event;   /* index in the driver's enum; 0 for an unused counter */
	const char *name; /* from --map, in place of `event`; else NULL */
	uint32_t value;   /* since the run began */
	int64_t time_ns;
};

/* All counters at one moment. */
struct pmu_reading {
	int64_t ticks, time_ns;
	bool in_interrupt;
	bool has_registers; /* the next three: only the block dialect sends them */
	uint64_t cycles;
	uint32_t qread, status;
	struct pmu_slot slots[PMU_SLOTS_MAX];
	size_t slot_count;
};

/* Whether a 32-bit total that fell was zeroed, and did not wrap, where nothing else tells. */
static inline bool count_restarted(uint32_t before, uint32_t now)
{
	return now < before && now - before >= UINT32_C(1) << 30;
}

struct ethosu;

struct ethosu *ethosu_new(struct feed *feed);
void ethosu_free(struct ethosu *ethosu);
/* False if the event is no sample of the block dialect. */
bool ethosu_take_block(struct ethosu *ethosu, const struct record *record, int64_t time_ns);
void ethosu_take(struct ethosu *ethosu, const struct pmu_reading *reading);
void ethosu_boot(struct ethosu *ethosu);
void ethosu_clock_changed(struct ethosu *ethosu);
void ethosu_pause(struct ethosu *ethosu, enum pause pause);

#endif
