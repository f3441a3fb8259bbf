/* --trace: Chrome's trace JSON, which Perfetto opens. A source is a process in it. */
#ifndef PMUTOP_EXPORT_TRACE_H
#define PMUTOP_EXPORT_TRACE_H

#include "src/base/buffer.h"
#include "src/model/board.h"

struct trace {
	struct buffer *out;
	bool has_events;
	uint64_t named_sources; /* a bit for each */
	struct map track_of_name;
	struct buffer name;
};

void trace_begin(struct trace *trace, struct buffer *out);
void trace_take(struct trace *trace, size_t source, const struct model *model,
		const struct event *event);
/* Closes the JSON and frees the rest. */
void trace_end(struct trace *trace);

#endif
