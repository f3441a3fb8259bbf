/* --prometheus: a read-only HTTP endpoint, served on a thread of its own. */
#ifndef PMUTOP_EXPORT_PROMETHEUS_H
#define PMUTOP_EXPORT_PROMETHEUS_H

#include "src/base/error.h"
#include "src/model/board.h"

struct prometheus;

/* NULL on failure. The board is locked only while a page is made, never while it is sent. */
struct prometheus *prometheus_start(const char *host, uint16_t port, struct board_access access,
				    struct error *err);
void prometheus_stop(struct prometheus *prometheus); /* takes NULL */

#endif
