/* One report of AudioReach's Integrated Resource Monitor: blocks, their metrics, N payloads each.
 */
#ifndef PMUTOP_DECODE_IRM_IRM_REPORT_H
#define PMUTOP_DECODE_IRM_IRM_REPORT_H

#include "src/decode/feed.h"

/* What one report tells about the next. A zeroed struct is ready. */
struct irm_history {
	bool has_report;
	uint32_t session;
	uint64_t end_ms;
	bool counts_cpu_seconds;
};

/* `end_ms` is when its last payload ends. False, with nothing sent, if its layout is unsound. */
bool irm_report_take(struct irm_history *history, struct feed *feed, const uint8_t *report,
		     size_t size, uint32_t session, uint64_t end_ms);

#endif
