/* Turns the recorder's ticks into a time that runs on across wraps, restarts and clock changes. */
#ifndef PMUTOP_DECODE_EVR_TIMEBASE_H
#define PMUTOP_DECODE_EVR_TIMEBASE_H

#include "src/decode/feed.h"

/* Kept with its fraction, so that rounding errors do not add up from one restart to the next. */
struct instant {
	int64_t ns;
	double fraction;
};

struct tick_sighting {
	int64_t ticks, host_ns;
};

struct timebase {
	struct feed *feed;
	uint32_t hz;       /* 0 while unknown */
	double correction; /* --clock over what the firmware claimed at boot */
	bool has_ticks;
	int64_t base_ticks;
	struct instant base, latest;
	struct tick_sighting last; /* the latest event */
	/* For estimating an unknown clock against the host's. */
	struct tick_sighting anchor;
	int64_t first_host_ns, next_estimate_ns;
};

void timebase_init(struct timebase *timebase, struct feed *feed);
/* The full tick count for a record's 32 bits. `wraps` is what the target says, or UINT32_MAX. */
int64_t timebase_widen(const struct timebase *timebase, uint32_t timestamp, uint32_t wraps);
/* Call it once for each event. TIME_UNKNOWN while there is no clock. */
int64_t timebase_advance(struct timebase *timebase, int64_t ticks);
/* Ticks count from 0 again. */
void timebase_restart(struct timebase *timebase);
/* The target states its clock, from the latest event on. 0 means that it does not know. */
void timebase_set_clock(struct timebase *timebase, uint32_t hz);

#endif
