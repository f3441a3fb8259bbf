/* Reads files through once, writing nothing: for a baseline, a replay's length or --wide's columns.
 */
#ifndef PMUTOP_SURVEY_H
#define PMUTOP_SURVEY_H

#include "src/engine.h"

struct survey {
	struct source_plan sources[SOURCE_COUNT_MAX]; /* shallow copies that do not follow */
	struct engine *engine;
};

/* Then call engine_run(), read the board, and engine_free(). */
static inline int survey_prepare(struct survey *survey, const struct source_plan *sources,
				 size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		survey->sources[i] = sources[i];
		survey->sources[i].request.follow = survey->sources[i].request.on_screen = false;
	}
	survey->engine = engine_new(
		&(struct engine_plan){ .sources = survey->sources, .source_count = count }, err);
	return survey->engine ? 0 : -1;
}

#endif
