/* Connecting is what halts the core, so the guardian must hold the socket before it connects. */
#ifndef PMUTOP_TRANSPORT_PROBE_GUARDED_CONNECT_H
#define PMUTOP_TRANSPORT_PROBE_GUARDED_CONNECT_H

#include "transport/net.h"
#include "transport/probe/guardian.h"

/* Gives the socket, with `guardian` started on it, or -1 with the core running. */
int guarded_connect(struct link *link, const struct endpoint *endpoint, struct guardian *guardian,
		    struct error *err);

#endif
