/* A kind of source. To add one, write its file and list it in transport.c. */
#ifndef PMUTOP_TRANSPORT_TRANSPORT_H
#define PMUTOP_TRANSPORT_TRANSPORT_H

#include "transport/link.h"

struct source_request {
	const char *address; /* what follows "keyword:", or ""; for a file, its path */
	struct settings settings;
	bool on_screen;
	bool follow; /* --follow */
};

struct transport {
	const char *keyword;
	bool is_live; /* it cannot wait for a slow reader, and cannot be replayed */
	/* Checks the address and options without any I/O; a failure is a usage error. May be NULL.
	 */
	int (*check)(const struct source_request *request, struct error *err);
	/* Adds what the source knows about itself, before the user's options. May be NULL. */
	void (*describe)(struct settings *settings);
	/*
	 * Runs on its own thread until the source ends or the link says stop. The engine puts the
	 * source's label before an error or a note, and sends CHUNK_END.
	 */
	int (*run)(const struct source_request *request, struct link *link, struct error *err);
};

extern const struct transport file_transport, serial_transport, tcp_transport, demo_transport,
	openocd_transport, gdb_transport, mem_transport, armnn_transport, irm_transport;

/* Sets *address to a part of `source`. An existing file wins over a keyword. */
const struct transport *transport_for(const char *source, const char **address);
/* " (did you mean 'demo'?)" and the like for a missing file that resembles a keyword, else "". */
struct short_text transport_suggestion(const char *source);

#endif
