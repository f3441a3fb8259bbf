/* --wide: one row per interval and source, and a column per metric. */
#ifndef PMUTOP_EXPORT_WIDE_H
#define PMUTOP_EXPORT_WIDE_H

#include "src/export/row.h"
#include "src/model/board.h"

struct wide;

struct wide *wide_new(struct buffer *out, bool is_json, int64_t interval_ns);
void wide_free(struct wide *wide); /* takes NULL */
/* Adds a column ahead of its first sample. */
void wide_expect(struct wide *wide, const struct counter *counter);
/* Writes the header, and the rows that waited for it. Later metrics get no column in CSV. */
void wide_fix_columns(struct wide *wide);
void wide_take(struct wide *wide, size_t index, const struct model *model,
	       const struct event *event);
void wide_finish(struct wide *wide);
/* Words about what had to be left out, once; else NULL. */
const char *wide_warning(struct wide *wide);

#endif
