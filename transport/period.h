#ifndef PMUTOP_TRANSPORT_PERIOD_H
#define PMUTOP_TRANSPORT_PERIOD_H

#include "transport/transport.h"

/* --period in microseconds; 100 ms if it was not given. */
static inline int period_of(const struct source_request *request, double longest_s,
			    uint32_t *period_us, struct error *err)
{
	const char *text = settings_text(&request->settings, "period");
	double seconds = 0.1;

	if (text &&
	    (!number_parse_quantity(text, "s", &seconds) || seconds < 1e-3 || seconds > longest_s))
		return fail(err, "--period: '%s' is not from 1 ms to %g s; write 0.1 or 100ms",
			    text, longest_s);
	*period_us = (uint32_t)(number_to_ns(seconds) / 1000);
	return 0;
}

#endif
