/* --swo: has OpenOCD set up the TPIU, then turns on the ITM and PC sampling. */
#ifndef PMUTOP_TRANSPORT_PROBE_SWO_H
#define PMUTOP_TRANSPORT_PROBE_SWO_H

#include "transport/net.h"
#include "transport/probe/output.h"
#include "transport/probe/plan.h"
#include "transport/probe/tcl_client.h"

struct swo {
	char tpiu[64]; /* OpenOCD's name for it */
	int fd;        /* the trace, or -1 if the adapter does not capture it */
};

int swo_start(struct swo *swo, struct tcl_client *client, const struct endpoint *openocd,
	      const struct probe_plan *plan, struct probe_output *output, struct error *err);
/* Ends the capture, if there is one. The target's registers stay as they are. */
void swo_stop(struct swo *swo, struct tcl_client *client);

#endif
